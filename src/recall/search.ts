import { distinct } from "../model/collections.ts";
import { compareText } from "../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { withoutStackFrames } from "./signature.ts";
import { termsOf } from "./terms.ts";

export interface Hit {
  pattern: Pattern;
  /** From 0 to 1. */
  score: number;
}

interface Postings {
  documents: number[];
  weights: number[];
}

const TITLE_WEIGHT = 3;

/** TF-IDF with cosine similarity, which finds more duplicate reports than BM25: see docs/decisions.md. */
export class SearchIndex {
  readonly #patterns: readonly Pattern[];
  readonly #postings = new Map<string, Postings>();
  readonly #norms: Float64Array;

  constructor(patterns: readonly Pattern[]) {
    this.#patterns = patterns;
    patterns.forEach((pattern, document) => {
      for (const [term, weight] of weigh(termsOfPattern(pattern))) {
        const postings = this.#postings.get(term) ?? { documents: [], weights: [] };
        postings.documents.push(document);
        postings.weights.push(weight);
        this.#postings.set(term, postings);
      }
    });
    const squares = new Float64Array(patterns.length);
    for (const postings of this.#postings.values()) {
      const rarity = this.#rarity(postings);
      accumulate(squares, postings, (weight) => (weight * rarity) ** 2);
    }
    this.#norms = squares.map(Math.sqrt);
  }

  search(query: string, limit: number): Hit[] {
    const products = new Float64Array(this.#patterns.length);
    const covered = new Float64Array(this.#patterns.length);
    let querySquare = 0;
    for (const [term, queryWeight] of weigh(termsOf(query))) {
      const postings = this.#postings.get(term);
      const rarity = this.#rarity(postings);
      const square = (queryWeight * rarity) ** 2;
      querySquare += square;
      if (!postings) continue;
      accumulate(products, postings, (weight) => weight * queryWeight * rarity ** 2);
      accumulate(covered, postings, () => square);
    }
    const hits: Hit[] = [];
    this.#patterns.forEach((pattern, document) => {
      const cosine = (products[document] ?? 0) / Math.sqrt(querySquare) / (this.#norms[document] ?? 1);
      // The cosine alone prefers a pattern that repeats one word of the query to one that has them all.
      if (cosine > 0)
        hits.push({ pattern, score: cosine * Math.sqrt((covered[document] ?? 0) / querySquare) });
    });
    return hits.sort((a, b) => b.score - a.score || compareText(a.pattern.id, b.pattern.id)).slice(0, limit);
  }

  #rarity(postings: Postings | undefined): number {
    return Math.log(1 + (this.#patterns.length + 1) / ((postings?.documents.length ?? 0) + 1));
  }
}

function accumulate(sums: Float64Array, postings: Postings, share: (weight: number) => number): void {
  postings.documents.forEach((document, index) => {
    sums[document] = (sums[document] ?? 0) + share(postings.weights[index] ?? 0);
  });
}

/** Repeating a term adds less and less, so one long log cannot drown the rest. */
function weigh(terms: readonly string[]): Map<string, number> {
  const weights = new Map<string, number>();
  for (const term of terms) weights.set(term, (weights.get(term) ?? 0) + 1);
  for (const [term, repeats] of weights) weights.set(term, 1 + Math.log(repeats));
  return weights;
}

function termsOfPattern(pattern: Pattern): string[] {
  const texts = distinct([
    pattern.id,
    ...pattern.aliases,
    pattern.rootCause,
    pattern.general,
    pattern.when,
    ...pattern.errors.map(withoutStackFrames),
    ...pattern.otherCauses,
    ...pattern.otherMethods,
    ...pattern.sightings.flatMap((seen) => [seen.projectContext, seen.evidence]),
    ...pattern.sightings.flatMap((seen) =>
      seen.type === "lesson" ? [seen.title, seen.when, seen.details] : [],
    ),
  ]).filter((text) => text !== pattern.title);
  return termsOf([...Array(TITLE_WEIGHT).fill(pattern.title), ...texts].join("\n"));
}
