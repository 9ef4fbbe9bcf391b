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
    const parts = run.match(IDENTIFIER_PART) ?? [];
    for (const word of parts.length > 1 ? [run, ...parts] : parts) {
      const lower = word.toLowerCase();
      if (!STOP_WORDS.has(lower)) terms.push(stemmer(lower));
    }
  }
  return terms;
}

export function jaccard(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let common = 0;
  for (const term of a) if (b.has(term)) common++;
  return common === 0 ? 0 : common / (a.size + b.size - common);
}
