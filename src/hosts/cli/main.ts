import { fileURLToPath } from "node:url";
import { Command, CommanderError } from "commander";
import { Machine } from "../../app/machine.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";
import { Cli } from "./cli.ts";
import { addCareCommands } from "./commands/care.ts";
import { addReadingCommands } from "./commands/reading.ts";
import { addReviewCommand } from "./commands/review.ts";
import { addSkillCommands } from "./commands/skills.ts";
import { addTeamCommands } from "./commands/team.ts";
import { addWritingCommands } from "./commands/writing.ts";
import { Terminal } from "./terminal.ts";

const EXIT = { failure: 1, usage: 2, interrupted: 130 };

const EXAMPLES = `
Examples:
  wikiskill tour                                   see the whole thing in a scratch store
  wikiskill init --remote git@github.com:acme/experience.git
  npm test 2>&1 | wikiskill recall                 has anyone met this failure?
  wikiskill help record                            options and examples of one command`;

const terminal = new Terminal();
const interruption = new AbortController();
const program = new Command("wikiskill")
  .description("Lessons become commits, commits become a wiki, and a person's merge publishes a skill.")
  .version(VERSION)
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the options and examples.")
  .addHelpText("after", EXAMPLES)
  .exitOverride();
const machine = new Machine({
  env: process.env,
  packageDir: fileURLToPath(new URL("..", import.meta.url)),
  signal: interruption.signal,
  onProgress: (text) => terminal.progress(text),
});
const cli = new Cli(program, machine, terminal);

for (const add of [
  addWritingCommands,
  addReadingCommands,
  addTeamCommands,
  addSkillCommands,
  addReviewCommand,
  addCareCommands,
])
  add(cli);

// git runs in a session of its own, where Ctrl-C would not reach it.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    if (cli.onInterrupt) return cli.onInterrupt();
    interruption.abort();
    terminal.tell("");
    process.exit(EXIT.interrupted);
  });
}
// A reader such as `head` may leave early.
process.stdout.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  process.exitCode = isUsage ? error.exitCode && EXIT.usage : EXIT.failure;
  if (!isUsage) terminal.tell(`error: ${messageOf(error)}`);
  if (cli.wantsJson && process.exitCode)
    terminal.printJson({
      ok: false,
      code: isUsage ? "usage" : (codeOf(error) ?? "internal"),
      error: messageOf(error),
    });
}
