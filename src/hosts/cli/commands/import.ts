import { resolve } from "node:path";
import type { Imported } from "../../../app/import/import.ts";
import { importLessons } from "../../../app/import/import.ts";
import type { ImportedFile } from "../../../app/import/notes.ts";
import { count, oneLine } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";
import { columns, removedLine, skippedLines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addImport(cli: Cli): void {
  cli
    .command(
      "import [path]",
      "import notes, agents' rules and memories, or a replaced plugin's data, leaving them untouched",
      [
        "wikiskill import                  # shows what this project has",
        "wikiskill import --yes            # imports that",
        "wikiskill import docs/solutions --dry-run",
      ],
    )
    .option("--dry-run", "list each file, what it becomes and who will see it")
    .option("--yes", "with no path, import the notes that are found")
    .option("--project-only", "tell the notes only to agents in their own project, as rules always are")
    .action((path: string | undefined, flags: { dryRun?: boolean; yes?: boolean; projectOnly?: boolean }) =>
      cli.report(
        importLessons(cli.machine, { path: path && resolve(path), cwd: cli.caller.cwd }, flags),
        importLines,
      ),
    );
}

function importLines(result: Imported): Lines {
  const { dryRun, waiting, files, formats } = result;
  const isPreview = dryRun || waiting > 0;
  const kept = files.filter(
    ({ audience, lessons }) => audience !== "team" && lessons.some(({ change }) => change !== "none"),
  );
  return [
    ...(isPreview ? files.flatMap(fileLines) : []),
    ...skippedLines(result.skipped),
    ...files.flatMap(({ path, passedOver }) =>
      passedOver.map(({ text, reason }) => oneLine(`no rule in ${path} (${reason}): ${text}`)),
    ),
    (waiting === 0 || result.imported > 0) &&
      `${dryRun ? "Would import" : "Imported"} ${result.imported}${formats.length > 0 ? ` (${formats.join(", ")})` : ""}.`,
    waiting > 0 && `\`wikiskill import --yes\` imports the ${count(waiting, "lesson")} above.`,
    result.updated > 0 && `Replacing an earlier text: ${result.updated}.`,
    result.shared > 0 && `For the team, at the next sync: ${count(result.shared, "record")}.`,
    !isPreview &&
      kept.length > 0 &&
      `On this machine only, until \`wikiskill share\`: ${count(kept.length, "file")}.`,
    result.alreadyPresent > 0 && `Already there: ${result.alreadyPresent}.`,
    result.archived > 0 && `Archived, as they were: ${result.archived}.`,
    result.withoutMethod > 0 && `With no method, so only searched: ${result.withoutMethod}.`,
    result.incomplete > result.withoutMethod &&
      `With no stated cause: ${result.incomplete - result.withoutMethod}. Agents are told of those, but they are no evidence for a skill.`,
    ...result.gone.map(({ patternId, path }) =>
      oneLine(
        `gone from ${path}: \`wikiskill curate retract ${patternId} --reason gone\` takes its lesson out`,
      ),
    ),
    result.drafts.length > 0 &&
      `Drafts: ${result.drafts.join(", ")}. \`wikiskill skill adopt\` proposes them in one pull request.`,
    result.leftAlone.length > 0 &&
      oneLine(`Left alone, since no agent is known to have written them: ${result.leftAlone.join(", ")}.`),
    removedLine(result.redacted),
    result.advice.length > 0 && "\nOn by default there, and off here:",
    ...columns(result.advice.map(({ what, command }) => [`  ${what}`, command])),
  ];
}

function fileLines({ path, lessons, audience, projectOnly }: ImportedFile): string[] {
  const who = audience === "team" ? "for the team" : "on this machine only";
  return [
    `${oneLine(path)}: ${who}${projectOnly ? ", in this project" : ""}`,
    ...lessons.map(
      ({ change, patternId, title }) =>
        `  ${(change === "none" ? "known" : change).padEnd(6)}  ${patternId}: ${oneLine(title)}`,
    ),
  ];
}
