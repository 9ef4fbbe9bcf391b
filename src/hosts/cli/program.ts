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

// A command loads nothing but its own group's code. The help, and any other word, load them all.
const GROUPS = [
  { names: ["record"], load: () => import("./commands/record.ts") },
  { names: ["import", "curate", "compile"], load: () => import("./commands/writing.ts") },
  { names: ["playbook"], load: () => import("./commands/playbook.ts") },
  { names: ["search", "recall", "show", "brief", "mcp"], load: () => import("./commands/reading.ts") },
  { names: ["list", "export"], load: () => import("./commands/list.ts") },
  { names: ["meaning"], load: () => import("./commands/meaning.ts") },
  { names: ["setup", "mine"], load: () => import("./commands/agents.ts") },
  { names: ["reviewer"], load: () => import("./commands/reviewer.ts") },
  { names: ["init", "sync", "bot", "leave", "share", "upgrade"], load: () => import("./commands/team.ts") },
  { names: ["propose", "release"], load: () => import("./commands/propose.ts") },
  { names: ["review"], load: () => import("./commands/review.ts") },
  { names: ["skill"], load: () => import("./commands/skill.ts") },
  { names: ["evaluate"], load: () => import("./commands/evaluate.ts") },
  { names: ["impact"], load: () => import("./commands/impact.ts") },
  {
    names: ["status", "audit", "doctor", "purge", "config", "tour"],
    load: () => import("./commands/maintenance.ts"),
  },
  { names: ["guard"], load: () => import("./commands/guard.ts") },
];
const named = process.argv.slice(2).find((word) => word !== "--json") ?? "";
const own = GROUPS.find((group) => group.names.includes(named));
for (const { load } of own ? [own] : GROUPS) (await load()).addCommands(cli);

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
