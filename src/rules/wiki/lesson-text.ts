// What a pattern says: its first lesson, as revisions have left it, with what its other records add.

import { distinct } from "../../model/collections.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord, Lesson, Revise } from "../../model/records.ts";
import { AUTO_RECORD, isSighting, NEVER_EXPIRES } from "../../model/records.ts";
import type { Reach } from "./merges.ts";
import type { Conflict, Judged, Revised } from "./revisions.ts";
import { errorsAfter, foldRevisions, judgeMethods } from "./revisions.ts";
import { missingFrom, saysSomething } from "./substance.ts";

export interface LessonText extends Judged {
  kind: Lesson["kind"];
  title: string;
  rootCause?: string;
  general?: string;
  when?: string;
  /** Error texts, the one that stands first. */
  errors: string[];
  /** What later lessons added. */
  otherCauses: string[];
  otherMethods: string[];
  /** When the standing method was written. */
  methodAt: string;
  /** The last day on which it is told. */
  expires?: string;
  /** The record that its present text comes from. A vote is cast on that text. */
  textId: string;
  isReworded: boolean;
  /** The long texts of its lessons, and those of them that were written for a method that has since been replaced. */
  details: string[];
  olderDetails: string[];
  files: string[];
  /** The starts of the shell commands that it is about. */
  commands: string[];
  keywords: string[];
  /** The agents that load it by themselves. */
  loadedBy: string[];
  /** It has a real method, so it can be told. */
  advises: boolean;
  conflicts: Conflict[];
}

export function isComplete(lesson: Pick<Lesson, "rootCause" | "general">): boolean {
  return missingFrom(lesson).length === 0;
}

/** Takes the records in force, in time order. Undefined if no lesson is among them. */
export function textOf(
  id: string,
  records: readonly KnowledgeRecord[],
  reaches: Reach,
): LessonText | undefined {
  const lessons = ofType(records, "lesson");
  // One that was merged in speaks for the pattern only once none of its own is left.
  const home = lessons.some((lesson) => reaches(lesson, id)) ? id : (lessons[0]?.patternId ?? id);
  const own = lessons.filter((lesson) => reaches(lesson, home));
  const first = own.find(isComplete) ?? own.find(({ general }) => saysSomething(general)) ?? own[0];
  if (!first) return undefined;

  const revisionsOf = (patternId: string): Revise[] =>
    ofType(records, "revise").filter((revise) => reaches(revise, patternId));
  const revisions = revisionsOf(home);
  const revised = foldRevisions(revisions);
  const { text } = revised;
  // A revised field replaces every lesson's text for it: what was corrected must not come back as an extra.
  const texts = (field: "rootCause" | "when"): string[] =>
    distinct((text[field] === undefined ? [first, ...own] : [text]).map((each) => each[field] || undefined));
  const [rootCause, ...otherCauses] = texts("rootCause");
  const general =
    (text.general ?? first.general ?? own.find((lesson) => lesson.general)?.general) || undefined;
  const expires = text.expires ?? first.expires;
  const rewording = revisions.findLast(rewords);
  // A template's advice fits any failure of its class, and so says nothing about this one.
  const isTemplate = text.general === undefined && first.host === AUTO_RECORD;

  const revisionsElsewhere = ofType(records, "revise").filter((revise) => !reaches(revise, home));
  const methods = [
    ...lessons,
    ...revisionsElsewhere.map(({ id, at, text }) => ({ ...first, id, at, general: text.general })),
  ];
  const judges = records.filter((record) => record.type === "revise" || record.type === "merge");
  const judged = judgeMethods(
    methods,
    general,
    judges.filter((judge) => reaches(judge, home)),
  );
  const others = text.general === undefined ? distinct(methods.map((each) => each.general || undefined)) : [];
  return {
    textId: (rewording ?? first).id,
    isReworded: rewording !== undefined,
    kind: text.kind ?? first.kind,
    title: text.title ?? first.title,
    rootCause,
    general,
    when: texts("when")[0],
    otherCauses,
    otherMethods: distinct([
      ...others.filter((other) => other !== general && !judged.overruled.includes(other)),
      ...judged.accepted.map((lesson) => lesson.general),
    ]),
    ...judged,
    methodAt: (revised.by.general ?? first).at,
    expires: expires === NEVER_EXPIRES ? undefined : expires,
    ...detailsOf(own, revised),
    ...signsOf(
      records,
      (patternId) => foldRevisions(revisionsOf(patternId)),
      (seen) => reaches(seen, home),
    ),
    loadedBy: text.general === undefined ? (first.loadedBy ?? []) : [],
    advises: saysSomething(general) && !isTemplate,
    conflicts: revised.conflicts,
  };
}

function detailsOf(
  lessons: readonly Lesson[],
  { text, by }: Revised,
): Pick<LessonText, "details" | "olderDetails"> {
  const isBeforeMethod = ({ at }: KnowledgeRecord): boolean => by.general !== undefined && at < by.general.at;
  if (by.details) {
    const details = text.details ? [text.details] : [];
    return { details, olderDetails: isBeforeMethod(by.details) ? details : [] };
  }
  const detailsIn = (some: readonly Lesson[]): string[] =>
    distinct(some.map(({ details }) => details || undefined));
  const outdated = lessons.filter(
    (lesson) => isBeforeMethod(lesson) && saysSomething(lesson.general) && lesson.general !== text.general,
  );
  return { details: detailsIn(lessons), olderDetails: detailsIn(outdated) };
}

/** What a pattern is found by. One that was merged in adds its own, as its own revisions had left them. */
function signsOf(
  records: readonly KnowledgeRecord[],
  revisedFor: (patternId: string) => Revised,
  isOwn: (record: KnowledgeRecord) => boolean,
): Pick<LessonText, "errors" | "files" | "commands" | "keywords"> {
  const all = records.filter(isSighting);
  const sightings = distinct([...all.filter(isOwn), ...all]);
  const ids = distinct(sightings.map(({ patternId }) => patternId));
  const revised = new Map(ids.map((id) => [id, revisedFor(id)]));
  const listed = (field: "files" | "commands" | "keywords"): string[] =>
    distinct(
      ofType(sightings, "lesson").flatMap(
        (lesson) => revised.get(lesson.patternId)?.text[field] ?? lesson[field] ?? [],
      ),
    ).filter(Boolean);
  return {
    errors: distinct(
      sightings.flatMap((seen) => errorsAfter(seen, revised.get(seen.patternId)?.by.errorDescription)),
    ),
    files: listed("files"),
    commands: listed("commands"),
    keywords: listed("keywords"),
  };
}

function rewords({ text, cleared }: Revise): boolean {
  const wording = [text.title, text.rootCause, text.general, text.when, text.errorDescription];
  return cleared === true || wording.some(Boolean);
}
