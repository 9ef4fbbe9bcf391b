// The report as one page of Markdown.

import { count, figure, oneLine } from "../../model/text.ts";
import { codeSpan, inline, paragraphs, table } from "../wiki/markdown.ts";
import type { Finding, LessonFigures } from "./lesson-figures.ts";
import type { Comparison, Outcomes } from "./outcomes.ts";
import { FEWEST_SESSIONS } from "./outcomes.ts";
import type { Summary } from "./summary.ts";
import { BYTES_PER_TOKEN } from "./summary.ts";
import { shareOf } from "./wording.ts";

const ROWS = 5;
const PEOPLE = 20;
const ERROR_CHARS = 140;

export interface Report extends Summary {
  since: string;
  until: string;
  /** This machine leaves rows. */
  isCounting: boolean;
  hasTeam: boolean;
  /** Those whose failure was met, the commonest first. */
  lessons: LessonFigures[];
  /** On this machine. */
  unlearned: { id: string; action: string; error: string; sessions: number }[];
  /** People who have recorded something, and have no session in the period. */
  unheard: string[];
}

/** Of the best, those that a holdout speaks for come first, and then the ones after which most failures went away. */
export function sortLessons(
  lessons: readonly LessonFigures[],
): Record<"best" | "unhelpful" | "others", LessonFigures[]> {
  const found = (...findings: Finding[]): LessonFigures[] =>
    lessons.filter(({ finding }) => findings.includes(finding));
  const byGone = (a: LessonFigures, b: LessonFigures): number => b.told.gone - a.told.gone;
  return {
    best: [...found("helps").sort(byGone), ...found("quicker").sort(byGone)],
    unhelpful: found("does not help"),
    others: found("no clear difference", "too little data"),
  };
}

export function reportPage(report: Report): string {
  const { since, until, sessions, followed, shown, repeats, cost, lessons } = report;
  const { best, unhelpful, others } = sortLessons(lessons);
  return paragraphs(
    `# WikiSkill report, ${since} to ${until}`,
    `**${verdictOn(report)}**`,
    !report.isCounting &&
      "Counting is off on this machine, so its sessions are missing. `wikiskill config set trackSessions true` turns it on.",
    "## Repeats",
    table(
      ["In this period", "Count"],
      [
        ["Agent sessions", figure(sessions)],
        ["Lessons shown, in briefings, pointers and notes", figure(shown)],
        ["Repeats met: failures that already had a lesson", figure(repeats.met)],
        ["Repeats for which the agent was told the lesson", figure(repeats.told)],
        ...(report.holdout
          ? [["Repeats in held-out sessions, which are told nothing", figure(repeats.heldOut)]]
          : []),
      ],
    ),
    followed < sessions &&
      `Failures were followed in ${figure(followed)} of these sessions. The rest ran an earlier release, or had no hooks.`,
    "## Calls to a fix",
    ...callsToAFix(report),
    "## Cost",
    cost.sessions === 0
      ? "No session has counted what it was told."
      : `Agents were told about ${count(cost.tokens, "token")}, or ${figure(cost.tokensPerSession)} a session: ${count(cost.bytes, "byte")} in ` +
          `${count(cost.sessions, "session")}, at ${BYTES_PER_TOKEN} bytes a token. That counts each text once, though a model reads it again with ` +
          "every call. Tool definitions, tool replies and the reviewer are not counted.",
    "## Lessons that did most",
    best.length > 0
      ? lessonTable(best, ({ finding }) =>
          finding === "helps" ? "shown by the holdout" : "quicker, but only observed",
        )
      : "None stands out from chance yet.",
    best.some(({ finding }) => finding === "quicker") &&
      "Where it is only observed, the lesson has not been shown to help: its failure may simply be an easy one.",
    "## Lessons that are told and do not help",
    ...(unhelpful.length > 0
      ? [lessonTable(unhelpful), "`wikiskill curate status` lists them, to revise, retract or confirm."]
      : ["None so far."]),
    ...(others.length > 0
      ? ["## Other lessons whose failure came up", lessonTable(others, ({ finding }) => finding)]
      : []),
    "## Commonest failures with no lesson, on this machine",
    ...unlearnedIn(report),
    "## Whose agents have been heard from",
    ...peopleIn(report),
  );
}

function verdictOn({ sessions, holdout, observed }: Report): string {
  if (sessions === 0) return "No agent session was counted, so there is nothing to say yet.";
  switch (holdout?.finding) {
    case "quicker":
      return "A holdout shows that agents get past known failures sooner with WikiSkill.";
    case "slower":
      return "A holdout shows that agents get past known failures later with WikiSkill.";
    case "no clear difference":
      return "A holdout shows no clear difference so far.";
    default:
      return observed.finding === "too little data"
        ? "There is too little data to say whether the lessons help."
        : "These figures are only observed. Without enough held-out sessions, they cannot show that the lessons help.";
  }
}

function callsToAFix({ observed, holdout }: Report): string[] {
  const needed = `It takes ${FEWEST_SESSIONS} sessions on each side, from the same machines.`;
  const findings: Record<Comparison["finding"], string> = {
    "too little data": `Too little data to compare. ${needed}`,
    "no clear difference": "The difference could be chance.",
    quicker: "Those in the first row went away sooner, by more than chance would explain.",
    slower: "Those in the first row went away later or less often, by more than chance would explain.",
  };
  const hasFailures = observed.with.failures + observed.without.failures > 0;
  return [
    ...(hasFailures
      ? [
          outcomeTable("Observed", { "With a note": observed.with, "Without a note": observed.without }),
          `${findings[observed.finding]} These are mostly different failures, so a gap is no saving: it may only show which are easier.`,
        ]
      : ["No failure was followed."]),
    ...(holdout
      ? [
          outcomeTable("Holdout: known failures", {
            "With WikiSkill": holdout.with,
            "Held out": holdout.without,
          }),
          `${findings[holdout.finding]} Sessions fell on either side by lot.`,
        ]
      : [
          "No holdout was drawn. `wikiskill config set holdout 0.1` keeps lessons from a tenth of a machine's sessions, as a control group.",
        ]),
  ];
}

function outcomeTable(title: string, sides: Record<string, Outcomes>): string {
  return table(
    [title, "Failures", "Went away", "Median calls, if so"],
    Object.entries(sides).map(([name, { failures, gone, medianCalls }]) => [
      name,
      figure(failures),
      shareOf(gone, failures),
      medianCalls ?? "–",
    ]),
  );
}

function lessonTable(
  lessons: readonly LessonFigures[],
  remarkOn?: (lesson: LessonFigures) => string,
): string {
  const rows = lessons.slice(0, ROWS).map((lesson) => {
    const { patternId, title, told, untold } = lesson;
    return [
      `${cell(title)} (\`${patternId}\`)`,
      ...[told, untold].flatMap(({ failures, gone, medianCalls }) => [
        failures > 0 ? shareOf(gone, failures) : "–",
        medianCalls ?? "–",
      ]),
      ...(remarkOn ? [remarkOn(lesson)] : []),
    ];
  });
  const head = ["Lesson", "Went away, told", "Median calls", "Went away, untold", "Median calls"];
  const more = lessons.length > ROWS ? `\n\n\`--json\` has ${figure(lessons.length - ROWS)} more.` : "";
  return table(remarkOn ? [...head, "Finding"] : head, rows) + more;
}

function unlearnedIn({ unlearned }: Report): string[] {
  if (unlearned.length === 0) return ["None so far. `wikiskill mine` looks through past conversations too."];
  const shortened = (error: string): string =>
    error.length > ERROR_CHARS ? `${error.slice(0, ERROR_CHARS).replace(/\p{Cs}$/u, "")}…` : error;
  return [
    table(
      ["Failure", "In", "Sessions", "Id"],
      unlearned
        .slice(0, ROWS)
        .map(({ id, action, error, sessions }) => [
          cell(shortened(oneLine(error))),
          cell(action),
          sessions,
          `\`${id}\``,
        ]),
    ),
    "`wikiskill curate dismiss ID` takes one off the list.",
  ];
}

function peopleIn({ people, unheard, hasTeam }: Report): string[] {
  const rows = people
    .slice(0, PEOPLE)
    .map(({ writer, sessions, lastDay }) => [cell(writer), figure(sessions), lastDay]);
  return [
    rows.length > 0 ? table(["Person", "Sessions", "Last session"], rows) : "Nobody's.",
    people.length > PEOPLE && `\`--json\` has ${figure(people.length - PEOPLE)} more.`,
    unheard.length > 0 &&
      `No session has been counted for ${unheard.slice(0, PEOPLE).map(inline).join(", ")}.`,
    hasTeam &&
      "Teammates' figures come a day late: a machine sends a day's figures at its first sync after that day has ended, in UTC.",
  ].filter((block) => block !== false);
}

/** A bar ends a table's cell even inside a code span. */
function cell(text: string): string {
  // The page gets pasted into issues, where only code keeps `@name` and `#12` from notifying anyone.
  const markdown = /\B@\w|#\d/.test(text) ? codeSpan(oneLine(text)) : inline(text);
  return markdown.replace(/(?<!\\)\|/g, "\\|");
}
