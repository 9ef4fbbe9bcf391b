import { fileURLToPath } from "node:url";
import { Command, CommanderError } from "commander";
import { openMachine } from "../../app/machine/machine.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";
import { Cli } from "./commands/cli.ts";
import { Terminal } from "./commands/terminal.ts";

const EXIT = { failure: 1, usage: 2, interrupted: 130 };

const EXAMPLES = `
Examples:
  wikiskill tour                                   see the whole thing in a scratch store
  wikiskill init --remote git@github.com:acme/experience.git
  npm test 2>&1 | wikiskill recall                 has anyone met this failure?
  wikiskill help record                            options and examples of one command`;

const terminal = await Terminal.open();
const interruption = new AbortController();
const program = new Command("wikiskill")
  .description("Lessons become commits, commits become a wiki, and a person's merge publishes a skill.")
  .version(VERSION)
  .option("--json", "print the result as JSON")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the options and examples.")
  .addHelpText("after", EXAMPLES)
  .exitOverride();
const machine = openMachine({
  // Each program that is started reads all of it, and a copy is much quicker to read.
  env: { ...process.env },
  packageDir: fileURLToPath(new URL("..", import.meta.url)),
  signal: interruption.signal,
  onProgress: (text) => terminal.progress(text),
});
const cli = new Cli(program, machine, terminal);

// Agents call the `quick` commands all day, so those load nothing but their own code.
const GROUPS = [
  { quick: ["record"], load: () => import("./commands/record.ts") },
  { load: () => import("./commands/writing.ts") },
  { load: () => import("./commands/playbook.ts") },
  { quick: ["search", "recall", "show", "brief", "mcp"], load: () => import("./commands/reading.ts") },
  { load: () => import("./commands/list.ts") },
  { load: () => import("./commands/agents.ts") },
  { load: () => import("./commands/team.ts") },
  { load: () => import("./commands/propose.ts") },
  { load: () => import("./commands/review.ts") },
  { load: () => import("./commands/skill.ts") },
  { load: () => import("./commands/evaluate.ts") },
  { load: () => import("./commands/impact.ts") },
  { load: () => import("./commands/maintenance.ts") },
  { quick: ["guard"], load: () => import("./commands/guard.ts") },
];
const named = process.argv.slice(2).find((word) => word !== "--json") ?? "";
const quick = GROUPS.find((group) => group.quick?.includes(named));
for (const { load } of quick ? [quick] : GROUPS) (await load()).addCommands(cli);

// git runs in a session of its own, where Ctrl-C would not reach it.
// The listener stays, since the lock library ends a process at once when it finds none but its own.
for (const signal of ["SIGINT", "SIGTERM"]) {
  let isRepeated = false;
  process.on(signal, () => {
    const windDown = isRepeated ? undefined : cli.onInterrupt;
    isRepeated = true;
    if (windDown) return windDown();
    interruption.abort();
    terminal.tell("");
    process.exit(EXIT.interrupted);
  });
}
// A reader such as `head` may leave early.
process.stdout.on("error", () => {});

// A project's skills are installed in the checkouts that this machine has been used in.
program.hook("preAction", async (_, command) => {
  if (["sync", "init", "review"].includes(command.name()))
    await machine.identity.project(process.cwd()).catch(() => {});
});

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
