import { type Command, InvalidArgumentError } from "commander";
import type { Caller } from "../../../app/machine/caller.ts";
import type { Machine } from "../../../app/machine/machine.ts";
import { withFoldersOf } from "../../../app/machine/session-folders.ts";
import type { Lines } from "../../lines.ts";
import type { Terminal } from "./terminal.ts";

export interface Result {
  ok: boolean;
  warnings?: string[];
}

/** What every command is given. */
export class Cli {
  readonly machine: Machine;
  readonly caller: Caller;
  readonly terminal: Terminal;
  onInterrupt: (() => void) | undefined;
  readonly #program: Command;

  constructor(program: Command, machine: Machine, terminal: Terminal) {
    this.#program = program;
    this.machine = machine;
    this.terminal = terminal;
    const caller = { host: "cli", cwd: process.cwd() };
    this.caller = withFoldersOf(machine, caller, machine.options.env.CLAUDE_CODE_SESSION_ID);
  }

  get wantsJson(): boolean {
    return this.#program.opts().json === true;
  }

  /** Adds a command, whose help ends in examples. */
  command(usage: string, summary: string, examples: readonly string[], parent = this.#program): Command {
    const help = `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`;
    return parent
      .command(usage)
      .description(summary)
      .addHelpText("after", examples.length > 0 ? help : "");
  }

  /** For a command that winds down by itself. Resolves at Ctrl-C or SIGTERM. */
  takeOverInterrupts(): Promise<void> {
    return new Promise((resolve) => {
      this.onInterrupt = resolve;
    });
  }

  group(heading: string): void {
    this.#program.commandsGroup(heading);
  }

  /** Commits what the command wrote, prints its result, and sets the exit code. */
  async report<Outcome extends Result>(
    pending: Outcome | Promise<Outcome>,
    render: (result: Outcome) => Lines,
  ): Promise<void> {
    const result = await pending;
    const trouble = await this.machine.store.committer.settled();
    if (this.wantsJson) this.terminal.printJson(result);
    else this.terminal.print(render(result));
    for (const warning of new Set([...(result.warnings ?? []), ...(trouble ? [trouble] : [])]))
      this.terminal.tell(`warning: ${warning}`);
    if (!result.ok) process.exitCode = 1;
  }
}

export function positiveInteger(typed: string): number {
  if (!/^[1-9]\d*$/.test(typed.trim()))
    throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(typed);
}
