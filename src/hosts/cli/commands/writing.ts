import { resolve } from "node:path";
import type { Command } from "commander";
import { dismissFailures } from "../../../app/failures/unlearned.ts";
import { compileCheckout, compileStore } from "../../../app/lessons/compile.ts";
import { withBlanksEmptied } from "../../../app/lessons/corrections.ts";
import { curate } from "../../../app/lessons/curate.ts";
import { readSubmissions } from "../../../app/lessons/submissions.ts";
import { count } from "../../../model/text.ts";
import type { Change } from "../../../rules/corrections/changes.ts";
import { quoted } from "../../../rules/learn/concerns.ts";
import type { Twins } from "../../../rules/learn/duplicates.ts";
import type { Lines } from "../../lines.ts";
import { removedLine, skippedLines } from "../../lines.ts";
import type { Cli } from "./cli.ts";
import { addImport } from "./import.ts";
import { withLessonText } from "./record.ts";

const FILES_LISTED = 20;

export function addCommands(cli: Cli): void {
  addImport(cli);
  addCurate(cli);
  addCompile(cli);
}

function addCurate(cli: Cli): void {
  const parent = cli.command("curate", "correct a pattern with a new record, vote on it, or find its twins", [
    'wikiskill curate revise stale-lockfile --general "Run npm install first" --reason "clearer"',
    'wikiskill curate merge old-lockfile --into stale-lockfile --reason "the same problem"',
    "wikiskill curate batch operations.jsonl --dry-run",
  ]);
  const run = (request: object): Promise<void> =>
    cli.report(
      curate(cli.machine, cli.caller, withBlanksEmptied(request)),
      ({ ids, note, changes = [], basis, redacted, groups, items }) => [
        ...(items ?? []).flatMap(({ patternId, reason, next }) => [`${patternId}  ${reason}`, `  ${next}`]),
        note,
        ...changes.flatMap(changeLines),
        basis && `With --basis ${basis} in place of --dry-run, it does just this or nothing.`,
        ids.length > 0 &&
          !("operations" in request) &&
          `To undo it: wikiskill curate undo ${ids.join(" ")} --reason WHY`,
        removedLine(redacted),
        ids.length > 0 && groups.some(({ from }) => from.length > 0) && "These may be the same lesson:",
        ...groups.flatMap((group) => twinLines(group, items === undefined)),
      ],
    );
  cli
    .command("status", "list all that needs judgement, the most harmful first", [], parent)
    .action(() => run({ action: "status" }));
  cli
    .command(
      "batch <file>",
      "add, revise, retract, merge and restore from JSON or JSON Lines: all or nothing",
      [],
      parent,
    )
    .option("--reason <text>", "for the operations that give none")
    .option("--dry-run", "say what would happen")
    .option("--basis <code>", "from a dry run: refuse if it would now do anything else")
    .action(async (file: string, flags: object) => {
      const submissions = await readSubmissions(file === "-" ? process.stdin : resolve(file));
      await run({ operations: submissions.map(({ value }) => value), ...flags });
    });
  cli
    .command("duplicates", "list patterns that are likely the same", [], parent)
    .action(() => run({ action: "duplicates" }));
  for (const action of ["helpful", "harmful"])
    cli
      .command(`${action} <pattern>`, `vote that a lesson was ${action}`, [], parent)
      .action((patternId: string) => run({ action, patternId }));
  cli
    .command(
      "dismiss <failure...>",
      "take failures that need no lesson off this machine's list",
      ["wikiskill curate dismiss 3f9a1c0b7e21"],
      parent,
    )
    .option("--undo", "put them back")
    .action((ids: string[], { undo }: { undo?: boolean }) =>
      cli.report(dismissFailures(cli.machine, ids, undo), () => [
        `${undo ? "Put back" : "Dismissed"} ${count(ids.length, "failure")}.`,
      ]),
    );
  const correcting = (usage: string, summary: string, examples: string[]): Command =>
    cli
      .command(usage, summary, examples, parent)
      .requiredOption("--reason <text>", "why; it is shown on the pattern's page")
      .option("--dry-run", "say what would happen")
      .option("--basis <code>", "from a dry run: refuse if it would now do anything else");
  const correction = (action: string, summary: string, example: string): Command =>
    correcting(`${action} <pattern>`, summary, [`wikiskill curate ${action} ${example}`]).action(
      (patternId: string, flags: object) => run({ action, patternId, ...flags }),
    );

  withLessonText(
    correction(
      "revise",
      'replace some of a pattern\'s text; "" empties a field',
      'stale-lockfile --title "A better title" --reason "clearer"',
    ),
  ).option("--errors <text...>", "all its errors; --error-description replaces only the first");
  correcting(
    "retract [pattern]",
    "stop showing what has been recorded so far for a pattern, or only some records",
    [
      'wikiskill curate retract stale-lockfile --reason "it was wrong"',
      'wikiskill curate retract --session 8ad8d135 --reason "a confused run" --dry-run',
    ],
  )
    .option("--record <id...>", "only these records; `wikiskill list --records` shows their ids")
    .option("--session <id>", "only what this agent session recorded")
    .option("--writer <name>", "only what this writer recorded")
    .action((patternId: string | undefined, { record, ...flags }: { record?: string[] }) =>
      run({ action: "retract", patternId, records: record, ...flags }),
    );
  correction("confirm", "say that a lesson still holds", 'stale-lockfile --reason "it struck again today"')
    .option("--about <matter>", "only this: expired, stale, disputed or unhelpful")
    .option(
      "--keep <which>",
      "settle one dispute, and nothing else: keep the standing text, the other, or both",
    )
    .option("--rival <name>", "the dispute, as `curate status` names it; default: the first")
    .option("--expires <day>", "a new last day");
  correction(
    "clear",
    "let agents be told again of a lesson that was voted harmful",
    'stale-lockfile --reason "it is right"',
  );
  correction(
    "restore",
    "undo the last retraction, or a merge",
    'stale-lockfile --reason "it was right after all"',
  );
  correcting("merge <pattern...>", "make patterns aliases of another, which keeps its own text", [
    'wikiskill curate merge old-lockfile lock-drift --into stale-lockfile --reason "twins"',
  ])
    .requiredOption("--into <pattern>", "the pattern that remains")
    .option("--keep <which>", "both: their fixes hold beside its own; default: standing")
    .action((from: string[], flags: object) => run({ action: "merge", from, ...flags }));
  correcting("separate <pattern...>", "say that patterns which look alike are no twins", [
    'wikiskill curate separate npm-lockfile cargo-lockfile --reason "other tools"',
  ]).action((from: string[], flags: object) => run({ action: "separate", from, ...flags }));
  correcting("undo <record...>", "take back corrections, by the ids that they printed", [
    'wikiskill curate undo 20260114-0a1b2c3d4e5f60718293 --reason "a slip"',
  ]).action((records: string[], flags: object) => run({ action: "undo", records, ...flags }));
}

function changeLines({ patternId, field, removed, added }: Change): Lines {
  return [
    `${patternId} ${field}`,
    ...removed.map((text) => `  - ${quoted(text)}`),
    ...added.map((text) => `  + ${quoted(text)}`),
  ];
}

function twinLines({ into, general, from, disputed }: Twins, withDisputes: boolean): Lines {
  return [
    from.length > 0 && `  wikiskill curate merge ${from.join(" ")} --into ${into} --reason twins`,
    ...(withDisputes ? disputed : []).map(
      (twin) =>
        `  A possible dispute: ${into} says ${quoted(general)}, and ${twin.patternId} says ${quoted(twin.general)}.`,
    ),
  ];
}

function addCompile(cli: Cli): void {
  cli
    .command("compile", "regenerate the wiki's pages from its records", [
      "wikiskill compile",
      "wikiskill compile --check --dir .",
    ])
    .option("--check", "change nothing, and exit 1 if a page is out of date")
    .option("--dir <path>", "work on this checked-out experience repository")
    .action(({ check = false, dir }: { check?: boolean; dir?: string }) =>
      cli.report(
        dir ? compileCheckout(resolve(dir), check) : compileStore(cli.machine, check),
        ({ changed, files, records, skipped }) => [
          `${count(records, "record")}; ${changed === 0 ? "every page is up to date" : `${count(changed, "file")} ${check ? "out of date" : "changed"}`}.`,
          ...(check ? files.slice(0, FILES_LISTED).map((file) => `  ${file}`) : []),
          ...skippedLines(skipped),
        ],
      ),
    );
}
