import { resolve } from "node:path";
import type { Command } from "commander";
import { type Proposed, propose } from "../../../app/skills/propose.ts";
import { release } from "../../../app/skills/release.ts";
import { columns, type Lines, skillRows } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";
import { reportRequest } from "./team.ts";

export function addCommands(cli: Cli): void {
  cli.group("Turn them into skills:");
  addPropose(cli);
  addRelease(cli);
}

function withOverrides(command: Command): Command {
  return command
    .option("--min-cases <n>", "override the gate: lessons", positiveInteger)
    .option("--min-scenes <n>", "override the gate: distinct patterns", positiveInteger)
    .option("--min-repeat <n>", "override the gate: sessions for this pattern", positiveInteger);
}

function addPropose(cli: Cli): void {
  const { machine, caller } = cli;
  const parent = cli.command("propose", "check the gate, and draft skills", [
    "wikiskill propose status",
    "wikiskill propose draft stale-lockfile",
  ]);

  withOverrides(
    cli.command(
      "status [pattern]",
      "show how far the gate is met",
      ["wikiskill propose status stale-lockfile"],
      parent,
    ),
  ).action((patternId: string | undefined, flags: object) =>
    cli.report(propose(machine, caller, { patternId, ...flags }), gateLines),
  );

  const examples = [
    "wikiskill propose draft stale-lockfile",
    "wikiskill propose draft stale-lockfile --from ./my-skill",
    'wikiskill propose draft data-loss --min-repeat 1 --override-reason "once was enough"',
  ];
  withOverrides(
    cli.command(
      "draft [pattern]",
      "draft a skill: composed from the pattern, or as you wrote it",
      examples,
      parent,
    ),
  )
    .option("--override-reason <text>", "why the gate is overridden; the pull request quotes it")
    .option("--name <name>", "the skill's name, if not the pattern's")
    .option("--description <text>", "when an agent should load it")
    .option("--instructions <markdown>", "its body")
    .option("--from <path>", "a skill's folder, or one Markdown file")
    .option("--project <project...>", "install it only in these projects, each a folder, a URL or an id")
    .action(
      (patternId: string | undefined, { from, project, ...flags }: { from?: string; project?: string[] }) =>
        cli.report(
          propose(
            machine,
            caller,
            { action: "draft", patternId, projects: project, ...flags },
            from && resolve(from),
          ),
          ({ proposal, note }) => [proposal?.text, note],
        ),
    );

  cli
    .command(
      "reset",
      "discard every waiting draft, the team's included",
      ["wikiskill propose reset --yes"],
      parent,
    )
    .option("--yes", "confirm")
    .action(({ yes }: { yes?: boolean }) =>
      cli.report(propose(machine, caller, { action: "reset", confirmReset: yes }), ({ note }) => [note]),
    );
}

function gateLines({
  records,
  scenes,
  maxRepeat,
  thresholds,
  patternId,
  rubricFrozen,
  drafts,
  note,
}: Proposed): Lines {
  return [
    ...columns([
      ["Lessons", `${records} (${thresholds.minCases} needed)`],
      ["Patterns", `${scenes} (${thresholds.minScenes} needed)`],
      ["Sessions", `${maxRepeat} (${thresholds.minRepeat} needed)${patternId ? `, for ${patternId}` : ""}`],
      ["Rubric", rubricFrozen ? "frozen" : "not frozen"],
      ...drafts.map(({ name, requested }) => ["Draft", `${name}${requested ? ", review asked for" : ""}`]),
    ]),
    note,
  ];
}

function addRelease(cli: Cli): void {
  const { machine, caller } = cli;
  const parent = cli.command("release", "ask for a skill to be published or rolled back", [
    "wikiskill release publish stale-lockfile",
    'wikiskill release rollback stale-lockfile --reason "it loops on monorepos"',
  ]);
  const subcommand = (usage: string, summary: string): Command =>
    cli.command(usage, summary, [`wikiskill release ${usage.replace(/[<[].*/, "stale-lockfile")}`], parent);
  const request =
    (action: string) =>
    (name: string, { dryRun, reason }: { dryRun?: boolean; reason?: string }): Promise<void> =>
      reportRequest(cli, release(machine, caller, { action, name, reason, confirm: !dryRun }));

  subcommand("status", "list drafts, proposals and published skills").action(() =>
    cli.report(release(machine, caller, {}), ({ skills = [], note }) => [...skillRows(skills), note]),
  );
  subcommand("publish <name>", "ask for a pull request; only a person's merge publishes")
    .option("--dry-run", "say what would happen")
    .action(request("publish"));
  subcommand("rollback <name>", "switch a skill off here at once, and ask for a pull request that reverts it")
    .option("--reason <text>", "why; the pull request quotes it")
    .option("--dry-run", "say what would happen")
    .action(request("rollback"));
  subcommand("receipts [name]", "show when agents loaded a skill").action((name: string | undefined) =>
    cli.report(release(machine, caller, { action: "receipts", name }), ({ receipts = [], note }) => [
      ...columns(receipts.map(({ at, skill, via }) => [at, skill, via])),
      note,
    ]),
  );
}
