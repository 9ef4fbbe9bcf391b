import { compareText } from "../../model/text.ts";
import { LIKELY_TWINS, SAME_ERROR_BONUS } from "../../model/thresholds.ts";
import { messageIn } from "../search/failures/signature.ts";
import { jaccard, termsOf } from "../search/terms.ts";
import type { Hit, Pattern } from "../wiki/fold.ts";

const NEIGHBOURS = 4;

/** A merge worth considering. The better evidenced of the two would remain, or else the older. */
export interface Duplicate {
  patternId: string;
  into: string;
  score: number;
}

/** Search only narrows the field; the score rests on the two texts alone, so it is the same on every machine. */
export function twinsOf(
  pattern: Pattern,
  index: { search(query: string, limit: number): Hit[] },
): Duplicate[] {
  return index
    .search(`${wordingOf(pattern)}\n${pattern.errors[0] ?? ""}`, NEIGHBOURS)
    .flatMap(({ pattern: other }) => {
      const [stays, goes] = bySeniority(pattern, other) < 0 ? [pattern, other] : [other, pattern];
      const score = stays.id === goes.id ? 0 : likeness(stays, goes);
      return score >= LIKELY_TWINS ? [{ patternId: goes.id, into: stays.id, score }] : [];
    });
}

/** Each pair once, the likeliest first. */
export function ranked(pairs: readonly Duplicate[]): Duplicate[] {
  const keyOf = ({ patternId, into }: Duplicate): string => `${patternId} ${into}`;
  return [...new Map(pairs.map((pair) => [keyOf(pair), pair])).values()].sort(
    (a, b) => b.score - a.score || compareText(keyOf(a), keyOf(b)),
  );
}

function bySeniority(a: Pattern, b: Pattern): number {
  const since = ({ sightings }: Pattern): string => sightings[0]?.at ?? "";
  return b.evidence - a.evidence || compareText(since(a), since(b)) || compareText(a.id, b.id);
}

function likeness(a: Pattern, b: Pattern): number {
  const [ours, theirs] = [a, b].map(({ errors }) => messageIn(errors[0] ?? ""));
  const shared = jaccard(new Set(termsOf(wordingOf(a))), new Set(termsOf(wordingOf(b))));
  return Number(Math.min(1, shared + (ours && ours === theirs ? SAME_ERROR_BONUS : 0)).toFixed(2));
}

function wordingOf({ title, rootCause = "", general = "" }: Pattern): string {
  return `${title}\n${rootCause}\n${general}`;
}
