import type { SearchResult } from "../app/lessons/read.ts";
import type { Status } from "../app/maintenance/status.ts";
import type { ReviewerStatus } from "../app/reflection/spending.ts";
import type { ListedSkill } from "../app/skills/skill-list.ts";
import type { Synced } from "../app/team/sync.ts";
import type { Skipped } from "../model/entries.ts";
import { count, figure, oneLine } from "../model/text.ts";
import { ageOf } from "../rules/session/notes.ts";
import { day, flattened } from "../rules/wiki/markdown.ts";

// Results as people read them, at the command line and in DSH alike.

/** Only the strings are shown. */
export type Lines = readonly (string | false | undefined)[];

/** Rows in columns that line up. The last column may be of any length. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((width, row) => Math.max(width, row[index]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, index) => (index < row.length - 1 ? cell.padEnd(widths[index] ?? 0) : cell))
      .join("  ")
      .trimEnd(),
  );
}

export function searchResultLines(results: readonly SearchResult[]): Lines {
  return results.flatMap(
    (
      {
        patternId,
        title,
        score,
        rootCause,
        general,
        evidence,
        complete,
        votes,
        why,
        disputedBy,
        lastAt,
        stale,
        expired,
      },
      index,
    ) => [
      index > 0 && "",
      `${patternId}  (${score.toFixed(2)}, ${complete ? count(evidence, "session") : "incomplete"}${lastAt ? `, ${ageOf(lastAt, Date.now())}` : ""}${stale ? ", stale" : ""}${expired ? ", expired" : ""}${votes ? `, ${votes.helpful} helpful, ${votes.harmful} harmful` : ""})`,
      `  ${oneLine(title)}`,
      rootCause && `  Cause: ${flattened(rootCause)}`,
      general && `  Fix:   ${flattened(general)}`,
      disputedBy && `  Disputed on ${day(disputedBy.at)}: ${flattened(disputedBy.general)}`,
      `  Matched ${why}`,
    ],
  );
}

export function skillLines({ installed = [], withdrawn = [], withheld = [] }: Partial<Synced>): Lines {
  return [
    ...installed.map((skill) => `Installed ${skill}.`),
    ...withdrawn.map((skill) => `Withdrew ${skill}.`),
    ...withheld.map(({ skill, reason }) => oneLine(`Withheld ${skill}: ${reason}`)),
  ];
}

export function syncLines(synced: Synced): Lines {
  return [`Pulled ${count(synced.pulled, "record")}, pushed ${synced.pushed}.`, ...skillLines(synced)];
}

export function statusLines({
  root,
  remote,
  lastSync,
  records,
  pending,
  local,
  patterns,
  installed,
  withheld,
  flagged,
  reviewer,
}: Status): Lines {
  return [
    ...columns([
      ["Store", root],
      ["Remote", remote ? `${remote}, last synced ${lastSync ?? "never"}` : "none"],
      ["Records", `${figure(records)} (${figure(pending)} pending, ${figure(local)} on this machine only)`],
      ["Patterns", figure(patterns)],
      ["Skills", installed.join(", ") || "none"],
      ["Reviewer", reviewerLine(reviewer)],
    ]),
    ...skillLines({ withheld }),
    ...flagged.map(
      (id) => `${id} is often voted harmful, so agents are not told of it. Revise, retract or clear it.`,
    ),
  ];
}

export function skillRows(skills: readonly (ListedSkill & { use?: string })[]): string[] {
  return columns(
    skills.map(({ name, state, use, pinned, detail }) => [
      oneLine(name),
      state,
      oneLine([pinned && "pinned", use, detail].filter(Boolean).join("; ")),
    ]),
  );
}

export function skippedLines(skipped: readonly Skipped[]): string[] {
  return skipped.map(({ path, reason }) => oneLine(`skipped ${path}: ${reason}`));
}

export function removedLine(redacted: readonly string[]): string | false {
  return redacted.length > 0 && `Removed before storing: ${redacted.join(", ")}.`;
}

export function reviewerLine({ agents, perDay, today, last30Days, waiting }: ReviewerStatus): string {
  const isOn = agents.length > 0;
  return [
    isOn ? `on in ${agents.join(", ")}` : "off",
    isOn && `today ${today.counted} of ${count(perDay, "review")}, ${count(today.tokens, "token")}`,
    last30Days.runs > 0 &&
      `in 30 days ${count(last30Days.runs, "run")}, ${count(last30Days.tokens, "token")}`,
    waiting > 0 && `${figure(waiting)} waiting`,
  ]
    .filter(Boolean)
    .join("; ");
}
