import { distinct, groupBy } from "../../model/collections.ts";
import { dayOf } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import type { Revise } from "../../model/records.ts";
import {
  AUTO_RECORD,
  type Correction,
  isSighting,
  type KnowledgeRecord,
  type Lesson,
  NEVER_EXPIRES,
  type Sighting,
  type Transfer,
} from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import { type Rulings, rulingsOf } from "./aliases.ts";
import { type Conflict, foldRevisions, judgeMethods } from "./revisions.ts";
import { missingFrom, saysSomething } from "./substance.ts";
import type { Scope } from "./visibility.ts";
import { transferOf, visibleIn } from "./visibility.ts";

export interface Pattern {
  id: string;
  aliases: string[];
  kind: Lesson["kind"];
  title: string;
  rootCause?: string;
  general?: string;
  when?: string;
  transfer: Transfer;
  /** Error texts, the one that stands first. */
  errors: string[];
  /** What later lessons added. */
  otherCauses: string[];
  otherMethods: string[];
  /** When the standing method was written. */
  methodAt: string;
  /** The first lesson of each other method that nobody has judged yet, and of each that was judged to hold too. */
  unjudged: Lesson[];
  accepted: Lesson[];
  /** The methods that were judged not to hold. */
  overruled: string[];
  /** The last day on which it is told. */
  expires?: string;
  /** The record that its present text comes from. A vote is cast on that text. */
  textId: string;
  isReworded: boolean;
  /** The long texts of its lessons. */
  details: string[];
  files: string[];
  /** The starts of the shell commands that it is about. */
  commands: string[];
  keywords: string[];
  /** The agents that load it by themselves. */
  loadedBy: string[];
  /** It has a real cause and a real method, so it can be evidence. */
  complete: boolean;
  /** It has a real method, so it can be told. */
  advises: boolean;
  /** Distinct root agent sessions. */
  evidence: number;
  /** How many of those sessions had been shown the lesson. */
  shown: number;
  sightings: Sighting[];
  /** The sightings that are evidence. */
  counted: Sighting[];
  corrections: Correction[];
  conflicts: Conflict[];
  /** When it was last seen, confirmed or given a new method. */
  lastAt: string;
}

export interface Wiki {
  /** Best evidenced first. */
  patterns: Map<string, Pattern>;
  /** Patterns with nothing left standing, and the corrections that made it so. */
  retracted: Map<string, Correction[]>;
  aliases: Map<string, string>;
}

export interface Hit {
  pattern: Pattern;
  /** From 0 to 1. */
  score: number;
  /** Why it was found, in a phrase. It is worked out only if asked for. */
  why(): string;
}

/** What ranking and the gate need to know of a pattern. */
export interface Summary
  extends Pick<Pattern, "id" | "kind" | "complete" | "advises" | "evidence" | "lastAt"> {
  /** The records that are evidence. */
  lessons: number;
  projects: string[];
}

/** A wiki whose patterns may be folded only when they are asked for. */
export interface Lookup {
  /** Best evidenced first. */
  ranked: readonly Summary[];
  /** By its id or an alias. */
  find(id: string): Pattern | undefined;
}

/** Folds records, which must be in time order, into patterns. */
export function foldWiki(records: readonly KnowledgeRecord[], scope: Scope): Wiki {
  const rulings = rulingsOf(records);
  const { aliases } = rulings;
  const patterns: Pattern[] = [];
  const retracted = new Map<string, Correction[]>();
  for (const [id, all] of groupBy(records, ({ patternId }) => aliases.get(patternId) ?? patternId)) {
    const pattern = foldPattern(id, all, rulings, scope);
    if (pattern) patterns.push(pattern);
    else if (all.some((record) => rulings.retracted.has(record.id))) retracted.set(id, correctionsIn(all));
  }
  return {
    patterns: new Map(patterns.sort(byEvidence).map((pattern) => [pattern.id, pattern])),
    retracted,
    aliases,
  };
}

/** A skill that goes to every project is made of portable lessons; the gate counts them all. */
export interface Lookups {
  portable: Lookup;
  all: Lookup;
  /** A pattern as these projects see it, or with none, as every project does. */
  findFor(id: string, projects: readonly string[]): Pattern | undefined;
  isRetracted(id: string): boolean;
}

export function lookupsIn(records: readonly KnowledgeRecord[]): Lookups {
  const whole = foldWiki(records, "all");
  const portable = lookupIn(foldWiki(records, "portable"));
  const canonical = (id: string): string => whole.aliases.get(id) ?? id;
  return {
    portable,
    all: lookupIn(whole),
    findFor(id, [project, ...also]) {
      if (project === undefined) return portable.find(id);
      const own = records.filter(({ patternId }) => canonical(patternId) === canonical(id));
      return foldPattern(canonical(id), own, rulingsOf(records), { project, also });
    },
    isRetracted: (id) => whole.retracted.has(canonical(id)),
  };
}

function lookupIn({ patterns, aliases }: Wiki): Lookup {
  return { ranked: [...patterns.values()].map(summaryOf), find: (id) => patterns.get(aliases.get(id) ?? id) };
}

export function summaryOf({
  id,
  kind,
  complete,
  advises,
  evidence,
  lastAt,
  counted,
  sightings,
}: Pattern): Summary {
  const projects = distinct(sightings.map(({ project }) => project));
  return { id, kind, complete, advises, evidence, lastAt, lessons: counted.length, projects };
}

export function byEvidence(a: Pick<Pattern, "id" | "evidence">, b: typeof a): number {
  return b.evidence - a.evidence || compareText(a.id, b.id);
}

/** A record with no session counts once for its writer and day. */
export function sessionOf(sighting: Sighting): string {
  return sighting.session ?? `${sighting.writer}\n${dayOf(sighting.at)}`;
}

/** Folds the records, in time order, of one pattern and its aliases. Undefined if no lesson stands. */
export function foldPattern(
  id: string,
  records: readonly KnowledgeRecord[],
  rulings: Rulings,
  scope: Scope,
): Pattern | undefined {
  const isInForce = ({ id: record }: KnowledgeRecord): boolean => !rulings.retracted.has(record);
  const revisions = ofType(records, "revise").filter(isInForce);
  const visible = visibleIn(scope, records, revisions);
  const inForce = visible.filter(isInForce);
  const { text: revised, conflicts } = foldRevisions(ofType(inForce, "revise"));
  const sightings = inForce.filter(isSighting);
  const lessons = ofType(sightings, "lesson");
  const first =
    lessons.find(isComplete) ?? lessons.find(({ general }) => saysSomething(general)) ?? lessons[0];
  if (!first) return undefined;

  // A revised field replaces every lesson's text for it: what was corrected must not come back as an extra.
  const texts = (field: "rootCause" | "general" | "when"): string[] =>
    revised[field] === undefined
      ? distinct([first, ...lessons].map((lesson) => lesson[field] || undefined))
      : [revised[field]];
  const [rootCause, ...otherCauses] = texts("rootCause");
  const [general, ...others] = texts("general");
  const judged = judgeMethods(lessons, general, ofType(inForce, "revise"));
  const accepted = judged.accepted.map((lesson) => lesson.general);
  const otherMethods = distinct([
    ...others.filter((other) => !judged.overruled.includes(other)),
    ...accepted,
  ]);
  const expires = revised.expires ?? first.expires;
  const lastJudged = ofType(inForce, "revise").findLast(
    ({ confirmed, text }) => confirmed || text.general !== undefined,
  );
  const lastSeenAt = (sightings.at(-1) ?? first).at;
  const title = revised.title ?? first.title;
  const complete = missingFrom({ rootCause, general }).length === 0;
  // A template's advice fits any failure of its class, and so says nothing about this one.
  const isTemplate = revised.general === undefined && first.host === AUTO_RECORD;
  const counted = complete ? sightings.filter((seen) => seen.type === "again" || isComplete(seen)) : [];
  // Another project's own merge must not rename the lesson to an id that this reader may not see.
  const isIdVisible = visible.some(
    (record) => record.patternId === id || (record.type === "merge" && record.into === id),
  );
  const shownId = isIdVisible ? id : first.patternId;
  const rewording = ofType(inForce, "revise").findLast(rewords);
  return {
    id: shownId,
    aliases: (rulings.aliasesOf.get(id) ?? []).filter(
      (alias) => alias !== shownId && visible.some(({ patternId }) => patternId === alias),
    ),
    textId: (rewording ?? first).id,
    isReworded: rewording !== undefined,
    kind: revised.kind ?? first.kind,
    title,
    rootCause,
    general,
    when: texts("when")[0],
    transfer: widestOf(lessons.map((lesson) => transferOf(lesson, revisions))),
    errors: errorsOf(sightings, revised.errorDescription, ofType(inForce, "revise")),
    otherCauses,
    otherMethods,
    ...judged,
    methodAt: (ofType(inForce, "revise").findLast(({ text }) => text.general === general) ?? first).at,
    expires: expires === NEVER_EXPIRES ? undefined : expires,
    details: distinct(
      (revised.details === undefined ? lessons : [revised]).map(({ details }) => details || undefined),
    ),
    files: revised.files ?? distinct(lessons.flatMap(({ files = [] }) => files)),
    commands: distinct(revised.commands ?? lessons.flatMap(({ commands = [] }) => commands)).filter(Boolean),
    keywords: revised.keywords ?? distinct(lessons.flatMap(({ keywords = [] }) => keywords)),
    loadedBy: revised.general === undefined ? (first.loadedBy ?? []) : [],
    complete,
    advises: saysSomething(general) && !isTemplate,
    evidence: new Set(counted.map(sessionOf)).size,
    shown: new Set(counted.filter((seen) => seen.lessonShown).map(sessionOf)).size,
    sightings,
    counted,
    corrections: correctionsIn(visible),
    conflicts,
    lastAt: lastJudged && lastJudged.at > lastSeenAt ? lastJudged.at : lastSeenAt,
  };
}

function rewords({ text, cleared }: Revise): boolean {
  return (
    cleared === true ||
    [text.title, text.rootCause, text.general, text.when, text.errorDescription].some(Boolean)
  );
}

function correctionsIn(records: readonly KnowledgeRecord[]): Correction[] {
  return records.filter((record): record is Correction => !isSighting(record));
}

function isComplete(lesson: Lesson): boolean {
  return missingFrom(lesson).length === 0;
}

/** A revision replaces the errors that had been recorded by then. The pattern goes on learning from later ones. */
function errorsOf(
  sightings: readonly Sighting[],
  revised: string | undefined,
  revisions: readonly Revise[],
): string[] {
  const revisedAt = revisions.findLast(
    ({ text }) => revised !== undefined && text.errorDescription === revised,
  )?.at;
  const later = sightings.filter(({ at }) => revisedAt === undefined || at > revisedAt);
  return distinct(
    [revised, ...later.map(({ errorDescription }) => errorDescription)].map((error) => error || undefined),
  );
}

function widestOf(transfers: readonly Transfer[]): Transfer {
  const portable = transfers.filter((transfer) => transfer !== "project-only");
  if (portable.length === 0) return "project-only";
  return portable.every((transfer) => transfer === "universal") ? "universal" : "conditional";
}
