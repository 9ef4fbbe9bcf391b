import { resolve } from "node:path";
import type { Command } from "commander";
import { compileCheckout, compileStore } from "../../../app/compile.ts";
import { curate } from "../../../app/curate.ts";
import { importLessons } from "../../../app/import.ts";
import { record } from "../../../app/record.ts";
import { readSubmissions } from "../../../app/submissions.ts";
import type { Skipped } from "../../../model/entries.ts";
import { count, oneLine } from "../../../model/text.ts";
import type { Cli } from "../cli.ts";

const FILES_LISTED = 20;

export function addWritingCommands(cli: Cli): void {
  cli.group("Write lessons:");
  addRecord(cli);
  addImport(cli);
  addCurate(cli);
  addCompile(cli);
}

function withLessonText(command: Command): Command {
  return command
    .option("--kind <kind>", "failure or strategy")
    .option("--title <text>", "the problem, in a line")
    .option("--root-cause <text>", "why it happened")
    .option("--general <text>", "what to do, as a strategy that works elsewhere too")
    .option("--error-description <text>", "the error as it was printed; recall matches on it")
    .option("--when <text>", "when the lesson applies")
    .option("--transfer <scope>", "universal, conditional (the default) or project-only");
}

function skippedLines(skipped: readonly Skipped[]): string[] {
  return skipped.map(({ path, reason }) => oneLine(`skipped ${path}: ${reason}`));
}

function removedLine(redacted: readonly string[]): string | false {
  return redacted.length > 0 && `Removed before storing: ${redacted.join(", ")}.`;
}

function addRecord(cli: Cli): void {
  const command = cli
    .command("record [file]", "record lessons from flags, a JSON object or JSON Lines: all or nothing", [
      'wikiskill record --pattern-id stale-lockfile --kind failure --title "npm ci rejects the lockfile" \\',
      '  --root-cause "package.json was edited by hand" --general "Change dependencies with npm"',
      "wikiskill record --pattern-id stale-lockfile --again",
      "wikiskill record --file lessons.jsonl",
    ])
    .option("--file <file>", "read JSON or JSON Lines from this file; - is standard input")
    .option("--pattern-id <id>", "a name for the recurring problem, such as stale-lockfile")
    .option("--again", "a known pattern happened again; needs only --pattern-id");
  withLessonText(command)
    .option("--project-context <text>", "what is particular to this project")
    .option("--evidence <text>", "how the fix was confirmed")
    .option("--details <text>", "long text: searched and shown, never put in a briefing")
    .option("--session-id <id>", "the agent session; each counts once as evidence")
    .option("--workspace-id <folder>", "the project's folder, if not this one")
    .option("--dir <path>", "write plain files into this checked-out experience repository")
    .action(
      async (
        argument: string | undefined,
        { file = argument, dir, ...flags }: { file?: string; dir?: string },
      ) => {
        const hasFlags = Object.keys(flags).length > 0;
        if (file !== undefined && hasFlags)
          command.error("error: give either a file or the lesson's flags, not both");
        if (file === undefined && !hasFlags && process.stdin.isTTY)
          command.error("error: give the lesson's flags, or --file");
        const submissions = hasFlags
          ? [{ value: flags }]
          : await readSubmissions((file ?? "-") === "-" ? process.stdin : resolve(file ?? ""));
        const result = await record(cli.machine, cli.caller, submissions, dir && resolve(dir));
        await cli.report(result, ({ ids, note, similar }) =>
          ids.length > 1
            ? [`Recorded ${count(ids.length, "lesson")}.`]
            : [note, ...similar.map(({ patternId, title }) => `  ${patternId}: ${oneLine(title)}`)],
        );
        if (result.warning) cli.terminal.tell(`warning: ${result.warning}`);
      },
    );
}

function addImport(cli: Cli): void {
  cli
    .command(
      "import <path>",
      "import Markdown lessons or a dsh-wikiskill-experience wiki, leaving them untouched",
      ["wikiskill import docs/solutions --dry-run", "wikiskill import ~/.dsh/experience/wiki"],
    )
    .option("--dry-run", "say what would be imported")
    .action((path: string, { dryRun }: { dryRun?: boolean }) =>
      cli.report(importLessons(cli.machine, resolve(path), { dryRun }), (result) => [
        `${dryRun ? "Would import" : "Imported"} ${count(result.imported, "lesson")} (${result.format}).`,
        result.alreadyPresent > 0 && `Already there: ${result.alreadyPresent}.`,
        result.incomplete > 0 &&
          `Incomplete: ${result.incomplete}. Search finds those, but without a cause and a method they are no evidence.`,
        removedLine(result.redacted),
        ...skippedLines(result.skipped),
      ]),
    );
}

function addCurate(cli: Cli): void {
  const parent = cli.command("curate", "correct a pattern with a new record", [
    'wikiskill curate revise stale-lockfile --general "Run npm install first" --reason "clearer"',
    'wikiskill curate merge old-lockfile --into stale-lockfile --reason "the same problem"',
  ]);
  const correction = (action: string, summary: string, example: string): Command =>
    cli
      .command(`${action} <pattern>`, summary, [`wikiskill curate ${action} ${example}`], parent)
      .requiredOption("--reason <text>", "why; it is shown on the pattern's page")
      .action((patternId: string, flags: object) =>
        cli.report(curate(cli.machine, cli.caller, { action, patternId, ...flags }), ({ note, redacted }) => [
          note,
          removedLine(redacted),
        ]),
      );

  withLessonText(
    correction(
      "revise",
      "replace some of a pattern's text",
      'stale-lockfile --title "A better title" --reason "clearer"',
    ),
  );
  correction(
    "retract",
    "stop showing what has been recorded for a pattern so far",
    'stale-lockfile --reason "it was wrong"',
  );
  correction("restore", "undo a retraction or a merge", 'stale-lockfile --reason "it was right after all"');
  correction(
    "merge",
    "make a pattern an alias of another",
    'old-lockfile --into stale-lockfile --reason "twins"',
  ).requiredOption("--into <pattern>", "the pattern that remains");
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
