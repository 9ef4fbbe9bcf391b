import { Argument, Option } from "commander";
import { setUpCloud } from "../../../app/setup/cloud.ts";
import type { SetupFlags } from "../../../app/setup/file-changes.ts";
import type { HostSetUp } from "../../../app/setup/setup.ts";
import { setUpAgents, setUpProject } from "../../../app/setup/setup.ts";
import type { SetupAgent } from "../../../model/agents.ts";
import { SETUP_AGENTS } from "../../../model/agents.ts";
import { invalidInput } from "../../../model/errors.ts";
import { count } from "../../../model/text.ts";
import { withTilde } from "../../../system/environment.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";
import { addMine } from "./mine.ts";
import { offerReviewer } from "./reviewer.ts";

const TO_COMMIT =
  "\nCommit these files. A cloud or CI machine then needs WikiSkill installed, WIKISKILL_REMOTE and WIKISKILL_TOKEN " +
  "in its environment, and one run of `wikiskill setup --cloud`. docs/cloud.md has the recipes.";

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  cli.group("Connect your agents:");

  cli
    .command("setup", "connect the agents that are named, or all that are installed", [
      "wikiskill setup --dry-run",
      "wikiskill setup claude codex",
      "wikiskill setup --project",
      "wikiskill setup --remove",
    ])
    .addArgument(new Argument("[agent...]").choices(SETUP_AGENTS))
    .option(
      "--project",
      "write files for this project's team to commit, so that cloud and CI agents are connected too",
    )
    .addOption(
      new Option(
        "--cloud",
        "on a cloud or CI machine: join the repository in WIKISKILL_REMOTE, with WIKISKILL_TOKEN",
      ).conflicts(["project", "remove", "dryRun"]),
    )
    .option("--remove", "take out all that setup added; your lessons stay")
    .option("--dry-run", "say what would change")
    .action(async (agents: SetupAgent[], flags: SetupFlags & { project?: boolean; cloud?: boolean }) => {
      if (flags.cloud) return reportCloud(cli, agents);
      const done = flags.project
        ? setUpProject(machine, cli.caller.cwd, agents, flags)
        : setUpAgents(machine, agents, flags);
      await cli.report(done, ({ hosts }) => {
        for (const { name, error } of hosts) if (error) cli.terminal.tell(`error: ${name}: ${error}`);
        if (hosts.length === 0) return [`No agent was found. Name one of ${SETUP_AGENTS.join(", ")}.`];
        const isToCommit =
          flags.project && !flags.remove && !flags.dryRun && hosts.some(({ changed }) => changed);
        return [
          ...hosts.flatMap((host) => hostLines(host, flags, machine.options.env)),
          isToCommit && TO_COMMIT,
        ];
      });
      const connected = (await done).hosts.filter(({ error }) => !error).map(({ name }) => name);
      if (!flags.project && !flags.remove && !flags.dryRun) await offerReviewer(cli, connected);
    });

  // It is listed here for its help. `main.ts` runs it, before any of this is loaded.
  cli.command(
    "hook <agent>",
    "answer one of an agent's hook events, from standard input; setup installs it",
    ["wikiskill hook claude < payload.json"],
  );

  addMine(cli);
}

async function reportCloud(cli: Cli, agents: readonly SetupAgent[]): Promise<void> {
  if (agents.length > 0)
    throw invalidInput(
      "--cloud takes no agent. The project's files connect those, or else `wikiskill setup`.",
    );
  const joined = await setUpCloud(cli.machine);
  if (joined.error) cli.terminal.tell(`error: ${joined.error}`);
  await cli.report(joined, ({ remote, pulled = 0 }) => [
    `Joined ${remote}; fetched ${count(pulled, "record")}. Each session here waits for its lessons, and for its push.`,
  ]);
}

function hostLines(
  { name, changed, files, notes, todo, error }: HostSetUp,
  { remove, dryRun }: SetupFlags,
  env: NodeJS.ProcessEnv,
): Lines {
  if (error) return [];
  const done = remove ? "disconnected" : "connected";
  const unchanged = remove ? "nothing to remove" : "connected already";
  return [
    `${name}: ${changed ? `${dryRun ? "would be " : ""}${done}` : unchanged}`,
    ...files.map((file) => `  ${dryRun ? "would change" : "changed"} ${withTilde(file, env)}`),
    ...notes.map((note) => `  ${withTilde(note, env)}`),
    todo && `  To do: ${todo}`,
  ];
}
