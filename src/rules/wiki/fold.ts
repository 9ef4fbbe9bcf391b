import { distinct, groupBy } from "../../model/collections.ts";
import { dayOf } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import type { Correction, KnowledgeRecord, Revise, Sighting, Transfer } from "../../model/records.ts";
import { isSighting } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import { type RetractionsAndMerges, retractionsAndMergesOf } from "./aliases.ts";
import { withItsProhibition } from "./imported-rules.ts";
import { isComplete, type LessonText, textOf } from "./lesson-text.ts";
import { reachIn } from "./merges.ts";
import type { Scope } from "./visibility.ts";
import { transferOf, visibleIn } from "./visibility.ts";

export interface Pattern extends LessonText {
  id: string;
  aliases: string[];
  transfer: Transfer;
  /** It has a real cause and a real method, so it can be evidence. */
  complete: boolean;
  /** Distinct root agent sessions. */
  evidence: number;
  /** How many of those sessions had been shown the lesson. */
  shown: number;
  sightings: Sighting[];
  /** The sightings that are evidence. */
  counted: Sighting[];
  corrections: Correction[];
  /** The revisions that are in force. */
  revisions: Revise[];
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
  /** The newest lesson that disputes its method, or none. Absent if the index does not know. */
  rivals?: Pattern["unjudged"];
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
  const retractionsAndMerges = retractionsAndMergesOf(records);
  const { aliases } = retractionsAndMerges;
  const patterns: Pattern[] = [];
  const retracted = new Map<string, Correction[]>();
  for (const [id, all] of groupBy(records, ({ patternId }) => aliases.get(patternId) ?? patternId)) {
    const pattern = foldPattern(id, all, retractionsAndMerges, scope);
    if (pattern) patterns.push(pattern);
    else if (all.some((record) => retractionsAndMerges.retracted.has(record.id)))
      retracted.set(id, correctionsIn(all));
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
      return foldPattern(canonical(id), own, retractionsAndMergesOf(records), { project, also });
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

/** A record with no session counts once for its writer and day. Imported notes count once, whatever dates they bear. */
export function sessionOf(sighting: Sighting): string {
  if (sighting.type === "lesson" && sighting.note) return "notes";
  return sighting.session ?? `${sighting.writer}\n${dayOf(sighting.at)}`;
}

/** Folds the records, in time order, of one pattern and its aliases. Undefined if no lesson stands. */
export function foldPattern(
  id: string,
  stored: readonly KnowledgeRecord[],
  retractionsAndMerges: RetractionsAndMerges,
  scope: Scope,
): Pattern | undefined {
  const records = stored.map(withItsProhibition);
  const isInForce = (record: KnowledgeRecord): boolean =>
    !retractionsAndMerges.retracted.has(record.id) && !(record.type === "revise" && record.restates);
  const allRevisions = ofType(records, "revise").filter(isInForce);
  const visible = visibleIn(scope, records, allRevisions);
  const undone = new Set(ofType(records, "restore").flatMap(({ supersedes }) => supersedes));
  const inForce = visible.filter((record) => isInForce(record) && !undone.has(record.id));
  const reaches = reachIn(records);
  const text = textOf(id, inForce, reaches);
  const sightings = inForce.filter(isSighting);
  const lessons = ofType(sightings, "lesson");
  const [first] = lessons;
  if (!text || !first) return undefined;

  const revisions = ofType(inForce, "revise");
  const lastJudged = revisions.findLast((revise) => revise.confirmed || revise.text.general !== undefined);
  const lastSeenAt = (sightings.at(-1) ?? first).at;
  const complete = isComplete(text);
  const counted = complete ? sightings.filter((seen) => seen.type === "again" || isComplete(seen)) : [];
  // Another project's own merge must not rename the lesson to an id that this reader may not see.
  const isIdVisible = visible.some(
    (record) => record.patternId === id || (record.type === "merge" && record.into === id),
  );
  const shownId = isIdVisible ? id : first.patternId;
  return {
    id: shownId,
    aliases: (retractionsAndMerges.aliasesOf.get(id) ?? []).filter(
      (alias) => alias !== shownId && visible.some(({ patternId }) => patternId === alias),
    ),
    ...text,
    transfer: widestOf(lessons.map((lesson) => transferOf(lesson, allRevisions, reaches))),
    complete,
    evidence: new Set(counted.map(sessionOf)).size,
    shown: new Set(counted.filter((seen) => seen.lessonShown).map(sessionOf)).size,
    sightings,
    counted,
    corrections: correctionsIn(visible),
    revisions,
    lastAt: lastJudged && lastJudged.at > lastSeenAt ? lastJudged.at : lastSeenAt,
  };
}

function correctionsIn(records: readonly KnowledgeRecord[]): Correction[] {
  return records.filter((record): record is Correction => !isSighting(record));
}

function widestOf(transfers: readonly Transfer[]): Transfer {
  const portable = transfers.filter((transfer) => transfer !== "project-only");
  if (portable.length === 0) return "project-only";
  return portable.every((transfer) => transfer === "universal") ? "universal" : "conditional";
}
