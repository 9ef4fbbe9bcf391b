import { appendFile, mkdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { withoutCredentials } from "../model/remote.ts";
import { oneLine } from "../model/text.ts";
import { move } from "./disk.ts";

const ROTATE_AT_BYTES = 512 * 1024;

/** A long-lived host's log, with one older file kept beside it. Writing never fails its caller. */
export class LogFile {
  readonly path: string;
  #writing: Promise<void> = Promise.resolve();

  constructor(path: string) {
    this.path = path;
  }

  write(message: string): void {
    const line = `${new Date().toISOString()} ${oneLine(withoutCredentials(message))}\n`;
    this.#writing = this.#writing.then(() => this.#append(line)).catch(() => {});
  }

  flushed(): Promise<void> {
    return this.#writing;
  }

  async #append(line: string): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await appendFile(this.path, line, { mode: 0o600 });
    if ((await stat(this.path)).size > ROTATE_AT_BYTES) await move(this.path, `${this.path}.1`);
  }
}
