import { stemmer } from "stemmer";

const UNSPACED = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}";
const RUN = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_])+`, "gu");
const IDENTIFIER_PART = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|[\p{Lo}\p{M}]+|\p{N}+/gu;

const STOP_WORDS = new Set(
  `a an and are as at be been but by do does for from had has have how i if in into is it its me my of on or our
   please so that the their then there these this to was we were what when which while why will with you your`.split(
    /\s+/,
  ),
);

/** Stemming is most of the cost of indexing, and the same words keep coming back. */
const wordCache = new Map<string, readonly string[]>();
const WORDS_CACHED = 50_000;

/**
 * The terms of a text, repeats included. An identifier gives itself and its parts. Chinese has no
 * spaces, so it gives each character and each neighbouring pair: any phrase then matches.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [run, unspaced] of text.normalize("NFKC").matchAll(RUN)) {
    if (unspaced) {
      let previous = "";
      for (const char of unspaced) {
        terms.push(char);
        if (previous) terms.push(previous + char);
        previous = char;
      }
      continue;
    }
    for (const term of termsOfWord(run)) terms.push(term);
  }
  return terms;
}

function termsOfWord(word: string): readonly string[] {
  const known = wordCache.get(word);
  if (known) return known;
  const parts = word.match(IDENTIFIER_PART) ?? [];
  const terms = (parts.length > 1 ? [word, ...parts] : parts)
    .map((part) => part.toLowerCase())
    .filter((part) => !STOP_WORDS.has(part))
    .map((part) => stemmer(part));
  if (wordCache.size === WORDS_CACHED) wordCache.clear();
  wordCache.set(word, terms);
  return terms;
}

export function jaccard(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let common = 0;
  for (const term of a) if (b.has(term)) common++;
  return common === 0 ? 0 : common / (a.size + b.size - common);
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}
