import { isatty } from "node:tty";
import type { Spinner } from "yocto-spinner";
import { formatJson, oneLine, printable } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";

/** Quick work needs no progress. */
const PROGRESS_DELAY_MS = 500;
/** Where there is no terminal to redraw, as in a CI log. */
const PLAIN_PROGRESS_EVERY_MS = 5000;

/** Results go to standard output and all else to standard error. No recorded text can steer the terminal. */
export class Terminal {
  #spinner: Spinner | undefined;
  #quietSince = Date.now();

  /** Only a terminal needs a spinner, so a call from an agent loads none. */
  static async open(): Promise<Terminal> {
    const terminal = new Terminal();
    if (isatty(2))
      terminal.#spinner = (await import("yocto-spinner")).default({
        stream: process.stderr,
        handleSignals: false,
      });
    return terminal;
  }

  get hasPerson(): boolean {
    return Boolean(process.stdin.isTTY && process.stderr.isTTY);
  }

  progress(text: string): void {
    const quiet = Date.now() - this.#quietSince;
    if (!process.stderr.isTTY) {
      if (quiet > PLAIN_PROGRESS_EVERY_MS) this.tell(`${text}…`);
    } else if (this.#spinner?.isSpinning) this.#spinner.text = oneLine(text);
    else if (quiet > PROGRESS_DELAY_MS) this.#spinner?.start(oneLine(text));
  }

  print(lines: Lines): void {
    this.#write(
      process.stdout,
      lines
        .filter((line) => typeof line === "string")
        .map((line) => `${printable(line)}\n`)
        .join(""),
    );
  }

  printJson(value: unknown): void {
    this.#write(process.stdout, formatJson(value));
  }

  tell(message: string): void {
    this.#write(process.stderr, `${printable(message)}\n`);
  }

  /** The answer in lower case, or "" if the input ended. */
  async ask(question: string): Promise<string> {
    const { createInterface } = await import("node:readline/promises");
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await prompt.question(question).catch(() => "");
    prompt.close();
    return answer.trim().toLowerCase();
  }

  #write(stream: NodeJS.WriteStream, text: string): void {
    if (this.#spinner?.isSpinning) this.#spinner.stop();
    this.#quietSince = Date.now();
    stream.write(text);
  }
}
