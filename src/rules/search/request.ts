import type { Hit } from "../wiki/fold.ts";
import { termsOf } from "./terms.ts";
import { HEADLINE_SHARE, STRONG_SCORE } from "./thresholds.ts";

const CANDIDATES = 5;
const REQUEST_CHARS = 4000;
/**
 * The pattern that a user's request is clearly about, if any. Search always has a best hit, so the
 * request must also repeat most of its title or occasion, or resemble it strongly on several words.
 */
export function matchRequest(
  index: { search(query: string, limit: number): Hit[] },
  request: string,
): Hit | undefined {
  const text = request.slice(0, REQUEST_CHARS);
  const asked = wordsOf(text);
  const isRepeated = (headline = ""): boolean => {
    const words = [...wordsOf(headline)];
    const repeated = words.filter((word) => asked.has(word)).length;
    return repeated >= 2 && repeated >= words.length * HEADLINE_SHARE;
  };
  return index
    .search(text, CANDIDATES)
    .filter(({ pattern }) => pattern.complete)
    .find(
      ({ pattern, score }) =>
        isRepeated(pattern.title) || isRepeated(pattern.when) || (score >= STRONG_SCORE && asked.size >= 3),
    );
}

/** A lone Chinese character says too little. */
function wordsOf(text: string): Set<string> {
  return new Set(termsOf(text).filter((term) => term.length > 1));
}
