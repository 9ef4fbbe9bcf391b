// What a pull request says of a skill's pattern. Recorded text appears only inside fences.

import { distinct, groupBy } from "../../model/collections.ts";
import { entryPath } from "../../model/entries.ts";
import { patternPagePath } from "../../model/layout.ts";
import { count, oneLine } from "../../model/text.ts";
import { LESSON_DAYS, type LessonFigures } from "../report/lesson-figures.ts";
import { describeLesson } from "../report/wording.ts";
import { complaintsIn } from "../search/failures/lines.ts";
import type { Pattern } from "../wiki/fold.ts";
import { sessionOf } from "../wiki/fold.ts";
import { day, fenced } from "../wiki/markdown.ts";
import { lastChangeTo } from "./following.ts";
import { otherAdviceIn } from "./instructions.ts";

const SESSIONS_LISTED = 8;
const ADVICE_LISTED = 5;
const EXCERPT_CHARS = 200;
const ADVICE_CHARS = 1200;

function excerpt(text: string, chars: number): string {
  return text.length > chars ? `${text.slice(0, chars).replace(/\p{Cs}$/u, "")}…` : text;
}

export function showEvidence(pattern: Pattern, linkTo: (label: string, path: string) => string): string[] {
  const sessions = [...groupBy(pattern.counted, sessionOf).values()].map(([first]) => first);
  const writers = distinct(pattern.counted.map(({ writer }) => writer));
  const projects = distinct(pattern.counted.map(({ project }) => project));
  const listed = sessions.slice(-SESSIONS_LISTED);
  const stories = listed.map((seen, index) => {
    const place =
      projects.length > 1 && seen.project ? ` in project ${projects.indexOf(seen.project) + 1}` : "";
    const [error] = complaintsIn(seen.errorDescription ?? "").split("\n");
    const facts = [
      seen.type === "lesson" ? seen.title : "It happened again.",
      error && `Error: ${error}`,
      seen.projectContext && `Context: ${seen.projectContext}`,
      seen.evidence && `Checked by: ${seen.evidence}`,
    ].filter((fact) => typeof fact === "string" && fact !== "");
    const heading = oneLine(
      `${index + 1}. ${day(seen.at)}, ${seen.writer} with ${seen.model ?? seen.host}${place}${seen.lessonShown ? ", who had been shown the lesson" : ""}`,
    );
    return [heading, ...distinct(facts).map((fact) => `   ${excerpt(oneLine(fact), EXCERPT_CHARS)}`)].join(
      "\n",
    );
  });
  return [
    "## Evidence",
    `${linkTo(`\`${pattern.id}\``, patternPagePath(pattern.id))} was recorded in ${count(pattern.evidence, "agent session")}, ` +
      `by ${count(writers.length, "person", "people")} in ${count(projects.length, "project")}. ${pattern.shown} of them had been shown the lesson` +
      (pattern.shown > 0
        ? " and met the problem anyway: check that the skill says more than the lesson did."
        : "."),
    fenced(stories.join("\n")),
    `${sessions.length > listed.length ? "The latest records" : "Records"}: ${listed.map((seen, index) => linkTo(String(index + 1), entryPath(seen))).join(", ")}.`,
  ];
}

export function showFigures({ id }: Pattern, figures: readonly LessonFigures[]): string[] {
  const own = figures.find(({ patternId }) => patternId === id);
  if (!own) return [];
  return [
    "## What came of the lesson",
    `In the last ${LESSON_DAYS} days it was shown in ${count(own.shown, "session")}. ${describeLesson(own)}`,
  ];
}

export function showUnconfirmed(pattern: Pattern): string[] {
  const { unconfirmed } = otherAdviceIn(pattern);
  if (unconfirmed.length === 0) return [];
  return [
    "## Other advice that nobody has confirmed",
    `WikiSkill leaves it out of a skill that it composes. To accept the latest, run \`wikiskill curate confirm ${pattern.id} --keep both --reason WHY\`; \`--keep standing\` sets it aside.`,
    ...unconfirmed
      .slice(-ADVICE_LISTED)
      .map(({ at, writer, general }) =>
        fenced(`${day(at)}, ${oneLine(writer)}:\n${excerpt(general, ADVICE_CHARS)}`),
      ),
    ...(unconfirmed.length > ADVICE_LISTED
      ? [`${unconfirmed.length - ADVICE_LISTED} earlier ones are on the pattern's page.`]
      : []),
  ];
}

export function showRevision(pattern: Pattern): string[] {
  const change = lastChangeTo(pattern);
  const why = change
    ? `${day(change.at)}, ${oneLine(change.writer)}: ${excerpt(oneLine(change.reason), EXCERPT_CHARS)}\n\n`
    : "";
  return [
    "## Its lesson has changed",
    fenced(`${why}It now says:\n${excerpt(pattern.general ?? "", ADVICE_CHARS)}`),
  ];
}

/** What recurs in one project may be that project's quirk. */
export function showNarrowEvidence(pattern: Pattern): string | undefined {
  const projects = new Set(pattern.counted.map(({ project }) => project));
  return projects.size === 1 && !projects.has(undefined)
    ? "> [!NOTE]\n> **All of its evidence is from one project**, but it would be installed for every project. If it holds only " +
        `there, close this and run \`wikiskill propose draft ${pattern.id} --project FOLDER\`.`
    : undefined;
}
