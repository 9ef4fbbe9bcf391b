import { distinct } from "../../model/collections.ts";
import type { Skipped } from "../../model/entries.ts";
import { count, oneLine } from "../../model/text.ts";
import { fenced, paragraphs, table } from "../../rules/wiki/markdown.ts";
import type { Progress } from "../proposals/advance.ts";

export interface ActionReport extends Progress {
  records: number;
  /** Derived files that were pushed. */
  changed: number;
  skipped: Skipped[];
  /** Changes to the rules that no reviewer merged. */
  unapproved: string[];
  /** Why the run did not finish. What it had done stands, and a rerun does the rest. */
  failure?: string;
}

/** GitHub drops a summary of over 1 MiB. */
const LINES_LISTED = 50;
const LINE_CHARS = 1000;

export function jobSummary({
  records,
  changed,
  steps,
  held,
  skipped,
  unapproved,
  failure,
}: ActionReport): string {
  return paragraphs(
    "## WikiSkill",
    `Compiled ${count(records, "record")}; ${count(changed, "file")} changed.`,
    failure && listing("This run did not finish; the next one picks it up", [failure]),
    steps.length > 0 &&
      table(
        ["Pull request", "Skill", "This run"],
        steps.map(({ pull, url, skill, did }) => [`[${pull}](${url})`, `\`${skill}\``, did]),
      ),
    listing("Reviewers who could not be asked", unaskedIn(steps)),
    listing(
      "Not proposed",
      held.map(({ skill, reason }) => `${skill}: ${reason}`),
    ),
    listing(
      "Skipped files",
      skipped.map(({ path, reason }) => `${path}: ${reason}`),
    ),
    listing("Changes that are not in force, since no reviewer merged them", unapproved),
  );
}

function listing(heading: string, lines: readonly string[]): string | false {
  const shown = lines
    .slice(0, LINES_LISTED)
    .map((line) => oneLine(line.length > LINE_CHARS ? `${line.slice(0, LINE_CHARS)}…` : line));
  if (lines.length > LINES_LISTED) shown.push(`… and ${lines.length - LINES_LISTED} more, in the log`);
  return lines.length > 0 && `### ${heading}\n\n${fenced(shown.join("\n"))}`;
}

export function progressLines({ records, changed, steps, held }: ActionReport): string[] {
  return [
    `Compiled ${count(records, "record")}; ${count(changed, "file")} changed.`,
    ...steps.map(({ did, skill, url }) => `${did}: ${skill} ${url}`),
    ...held.map(({ skill, reason }) => oneLine(`not proposed: ${skill}: ${reason}`)),
  ];
}

export function warningsIn({ skipped, unapproved, steps }: ActionReport): string[] {
  return [
    ...unaskedIn(steps),
    ...skipped.map(({ path, reason }) => `Skipped ${path}: ${reason}`),
    ...unapproved.map((change) => `Not in force, since no reviewer merged it: ${change}`),
  ];
}

function unaskedIn(steps: Progress["steps"]): string[] {
  return distinct(
    steps.map(
      ({ pull, unasked }) => unasked && `Not every reviewer of pull request ${pull} was asked. ${unasked}`,
    ),
  );
}

/** Those that are open after this run. */
export function pullRequestsOf({ steps }: ActionReport): number[] {
  return distinct(steps.filter(({ did }) => did !== "withdrawn").map(({ pull }) => pull));
}
