import { distinct, linkedGroups } from "../../model/collections.ts";
import { compareText } from "../../model/text.ts";
import { LIKELY_TWINS, SAME_ERROR_BONUS } from "../../model/thresholds.ts";
import { jaccard } from "../search/terms.ts";
import type { Hit, Pattern } from "../wiki/fold.ts";
import type { Wording } from "./kinds.ts";
import { areOneKind, wordingOf } from "./kinds.ts";
import { relationOfMethods } from "./methods.ts";

const NEIGHBOURS = 8;
/** Grouping compares every two patterns that have a twin. */
const MOST_GROUPED = 400;

/** A merge worth considering. */
export interface Duplicate {
  patternId: string;
  into: string;
  score: number;
}

/** Patterns about one problem. */
export interface Twins {
  /** The one that would remain: the best evidenced, or else the oldest. */
  into: string;
  /** Those whose methods agree with it, and so can be merged in one step. */
  from: string[];
  /** Those whose methods do not. Someone has to say which holds. */
  disputed: { patternId: string; general?: string }[];
  general?: string;
}

interface Searchable {
  search(query: string, limit: number): Hit[];
}

/** Search only narrows the field; the score rests on the two texts alone, so it is the same on every machine. */
export function twinsOf(pattern: Pattern, index: Searchable): Pattern[] {
  const wording = wordingOf(pattern);
  return index
    .search(`${textOfLesson(pattern)}\n${pattern.errors[0] ?? ""}`, NEIGHBOURS)
    .map((hit) => hit.pattern)
    .filter(
      (other) =>
        other.id !== pattern.id && !areKeptApart(pattern, other) && areTwins(wording, wordingOf(other)),
    );
}

function areKeptApart(a: Pattern, b: Pattern): boolean {
  const names = (one: Pattern, other: Pattern): boolean =>
    one.revisions.some(({ apart }) => apart?.includes(other.id));
  return names(a, b) || names(b, a);
}

/** With much the same title, two lessons need less else in common. */
function areTwins(a: Wording, b: Wording): boolean {
  return (
    likenessOf(a, b) >= LIKELY_TWINS ||
    (jaccard(a.titleWords, b.titleWords) >= LIKELY_TWINS && areOneKind(a, b))
  );
}

/** Groups patterns, each of which has a twin among the others. The largest group comes first. */
export function groupTwins(suspects: readonly Pattern[]): { groups: Twins[]; duplicates: Duplicate[] } {
  const unique = [...new Map(suspects.map((pattern) => [pattern.id, pattern])).values()].slice(
    0,
    MOST_GROUPED,
  );
  const worded = unique.sort(bySeniority).map((pattern) => ({ pattern, wording: wordingOf(pattern) }));
  const families = linkedGroups(
    worded,
    (a, b) =>
      (areOneKind(a.wording, b.wording) || likenessOf(a.wording, b.wording) >= LIKELY_TWINS) &&
      !areKeptApart(a.pattern, b.pattern),
  );

  const groups: Twins[] = [];
  const duplicates: Duplicate[] = [];
  for (const family of families.sort((a, b) => b.length - a.length)) {
    const camps = campsIn(family.map(({ pattern }) => pattern));
    for (const [index, [into, ...from]] of camps.entries()) {
      const rivals = index === 0 ? camps.slice(1).flatMap((camp) => camp.slice(0, 1)) : [];
      if (!into || from.length + rivals.length === 0) continue;
      const disputed = rivals.map(({ id, general }) => ({ patternId: id, general }));
      groups.push({ into: into.id, general: into.general, from: from.map(({ id }) => id), disputed });
      duplicates.push(
        ...from.map((twin) => ({ patternId: twin.id, into: into.id, score: likeness(into, twin) })),
      );
    }
  }
  return { groups, duplicates };
}

/** A pattern joins the first camp in which it agrees with someone, and opposes nobody. */
function campsIn(family: readonly Pattern[]): Pattern[][] {
  const camps: Pattern[][] = [];
  for (const pattern of family) {
    const suits = (camp: readonly Pattern[]): boolean => {
      const methods = distinct(camp.map(({ general = "" }) => general));
      const relations = methods.map((method) => relationOfMethods(method, pattern.general ?? ""));
      return (
        !relations.includes("opposed") &&
        (!pattern.advises || relations.some((relation) => relation !== "different"))
      );
    };
    const camp = camps.find(suits);
    if (camp) camp.push(pattern);
    else camps.push([pattern]);
  }
  return camps;
}

/** Nothing portable can be merged into a project-only pattern, so those come last. */
function bySeniority(a: Pattern, b: Pattern): number {
  const since = ({ sightings }: Pattern): string => sightings[0]?.at ?? "";
  const isKept = ({ transfer }: Pattern): number => Number(transfer === "project-only");
  return (
    isKept(a) - isKept(b) ||
    b.evidence - a.evidence ||
    compareText(since(a), since(b)) ||
    compareText(a.id, b.id)
  );
}

function likeness(a: Pattern, b: Pattern): number {
  return likenessOf(wordingOf(a), wordingOf(b));
}

function likenessOf(a: Wording, b: Wording): number {
  const bonus = a.error !== undefined && a.error === b.error ? SAME_ERROR_BONUS : 0;
  return Number(Math.min(1, jaccard(a.words, b.words) + bonus).toFixed(2));
}

function textOfLesson({ title, rootCause = "", general = "" }: Pattern): string {
  return `${title}\n${rootCause}\n${general}`;
}
