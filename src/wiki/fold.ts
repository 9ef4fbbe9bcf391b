import { distinct, groupBy } from "../model/collections.ts";
import { dayOf } from "../model/ids.ts";
import { ofType } from "../model/ledger.ts";
import {
  type Correction,
  isSighting,
  type KnowledgeRecord,
  type Lesson,
  type RevisedText,
  type Sighting,
  type Transfer,
} from "../model/records.ts";
import { compareText } from "../model/text.ts";
import { resolveAliases } from "./aliases.ts";
import { type Conflict, foldRevisions } from "./revisions.ts";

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
  /** It has both a cause and a method. */
  complete: boolean;
  /** Distinct root agent sessions. */
  evidence: number;
  /** How many of those sessions had been shown the lesson. */
  shown: number;
  sightings: Sighting[];
  /** The sightings that are evidence. */
  counted: Sighting[];
  corrections: Correction[];
  conflicts: Conflict[];
  lastAt: string;
}

export interface Wiki {
  /** Best evidenced first. */
  patterns: Map<string, Pattern>;
  /** Patterns with nothing left standing, and the corrections that made it so. */
  retracted: Map<string, Correction[]>;
  aliases: Map<string, string>;
}

/** Whose `project-only` lessons count: everyone's (the pages), one project's (an agent), or none (a skill). */
export type Scope = "all" | "portable" | { project: string };

/** Folds records, which must be in time order, into patterns. */
export function foldWiki(records: readonly KnowledgeRecord[], scope: Scope): Wiki {
  const restored = new Set(ofType(records, "restore").flatMap((restore) => restore.supersedes));
  const inForce = records.filter((record) => !restored.has(record.id));
  const retracted = new Set(ofType(inForce, "retract").flatMap((retract) => retract.records));
  const aliases = resolveAliases(inForce);
  const aliasesOf = groupBy([...aliases.keys()].sort(compareText), (alias) => aliases.get(alias));

  const patterns: Pattern[] = [];
  const wiki: Wiki = { patterns: new Map(), retracted: new Map(), aliases };
  for (const [id, all] of groupBy(records, ({ patternId }) => aliases.get(patternId) ?? patternId)) {
    const corrections = all.filter((record): record is Correction => !isSighting(record));
    const standing = all.filter((record) => !retracted.has(record.id));
    const folded = foldPattern(standing, scope);
    if (folded) patterns.push({ ...folded, id, aliases: aliasesOf.get(id) ?? [], corrections });
    else if (standing.length < all.length) wiki.retracted.set(id, corrections);
  }
  patterns.sort((a, b) => b.evidence - a.evidence || compareText(a.id, b.id));
  for (const pattern of patterns) wiki.patterns.set(pattern.id, pattern);
  return wiki;
}

export function findPattern(wiki: Wiki, id: string): Pattern | undefined {
  return wiki.patterns.get(wiki.aliases.get(id) ?? id);
}

/** A record with no session counts once for its writer and day. */
export function sessionOf(sighting: Sighting): string {
  return sighting.session ?? `${sighting.writer}\n${dayOf(sighting.at)}`;
}

function foldPattern(
  standing: readonly KnowledgeRecord[],
  scope: Scope,
): Omit<Pattern, "id" | "aliases" | "corrections"> | undefined {
  const { text: revised, conflicts } = foldRevisions(ofType(standing, "revise"));
  const sightings = standing.filter(isSighting).filter((sighting) => isVisible(sighting, revised, scope));
  const lessons = ofType(sightings, "lesson");
  const first = lessons.find(isComplete) ?? lessons[0];
  if (!first) return undefined;

  // A revised field replaces every lesson's text for it: what was corrected must not come back as an extra.
  const texts = (field: "rootCause" | "general" | "when"): string[] =>
    revised[field] === undefined
      ? distinct([first, ...lessons].map((lesson) => lesson[field] || undefined))
      : [revised[field]];
  const [rootCause, ...otherCauses] = texts("rootCause");
  const [general, ...otherMethods] = texts("general");
  const complete = rootCause !== undefined && general !== undefined;
  const counted = complete ? sightings.filter((seen) => seen.type === "again" || isComplete(seen)) : [];
  return {
    kind: revised.kind ?? first.kind,
    title: revised.title ?? first.title,
    rootCause,
    general,
    when: texts("when")[0],
    transfer: revised.transfer ?? transferOf(lessons),
    errors: revised.errorDescription
      ? [revised.errorDescription]
      : distinct(sightings.map((seen) => seen.errorDescription || undefined)),
    otherCauses,
    otherMethods,
    complete,
    evidence: new Set(counted.map(sessionOf)).size,
    shown: new Set(counted.filter((seen) => seen.lessonShown).map(sessionOf)).size,
    sightings,
    counted,
    conflicts,
    lastAt: (sightings.at(-1) ?? first).at,
  };
}

function isComplete(lesson: Lesson): boolean {
  return lesson.rootCause !== undefined && lesson.general !== undefined;
}

function isVisible(sighting: Sighting, revised: RevisedText, scope: Scope): boolean {
  const transfer = revised.transfer ?? (sighting.type === "lesson" ? sighting.transfer : undefined);
  if (scope === "all" || transfer !== "project-only") return true;
  return scope !== "portable" && scope.project === sighting.project;
}

function transferOf(lessons: readonly Lesson[]): Transfer {
  const portable = lessons.filter((lesson) => lesson.transfer !== "project-only");
  if (portable.length === 0) return "project-only";
  return portable.every((lesson) => lesson.transfer === "universal") ? "universal" : "conditional";
}
