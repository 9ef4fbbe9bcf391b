import { distinct } from "../../model/collections.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Holders, MOST_REPEATS, type PackedPostings, Postings } from "./postings.ts";
import { withoutStackFrames } from "./signature.ts";
import { termsOf } from "./terms.ts";

export interface Match {
  document: number;
  /** From 0 to 1. */
  score: number;
}

/** Which documents a reader may see, and which of two with one score comes first. */
export interface Audience {
  sees(document: number): boolean;
  compare(a: number, b: number): number;
}

export interface SavedSearch {
  postings: PackedPostings;
  norms: number[];
}

const TITLE_WEIGHT = 3;
/** Past this many postings, a query's commoner terms only rank the best candidates that its rarer ones found. */
const POSTINGS_BUDGET = 12_000;
const FINALISTS = 100;
const SMALL_WIKI = 100;
/** Rarities drift as the wiki grows. */
const REWEIGH_AFTER_GROWTH = 1.02;

/** Repeating a term adds less and less, so one long log cannot drown the rest. */
const WEIGHTS = Float64Array.from(
  { length: MOST_REPEATS + 1 },
  (_, repeats) => repeats && 1 + Math.log(repeats),
);

/** TF-IDF with cosine similarity, which finds more duplicate reports than BM25: see docs/decisions.md. */
export class SearchIndex {
  readonly #postings: Postings;
  #norms: number[];
  #weighedAt: number;
  readonly #unweighed = new Set<number>();

  constructor(saved?: SavedSearch) {
    this.#postings = new Postings(saved?.postings);
    this.#norms = saved?.norms ?? [];
    this.#weighedAt = this.#norms.length;
  }

  get unpacked(): number {
    return this.#postings.changed.size;
  }

  holdersOf(term: string): Holders {
    return this.#postings.of(term);
  }

  set(document: number, pattern: Pattern | undefined): void {
    this.#postings.set(document, tally(pattern ? termsOfPattern(pattern) : []));
    this.#norms[document] = 1;
    this.#unweighed.add(document);
  }

  search(query: string, limit: number, audience: Audience): Match[] {
    // In a small wiki a few changes shift every rarity, and packing makes them exact.
    if (this.unpacked > 0 && this.#norms.length <= SMALL_WIKI) this.pack();
    this.#weighChanged();
    const terms = [...tally(termsOf(query))]
      .map(([term, repeats]) => {
        const holders = this.#postings.of(term);
        const rarity = this.#rarity(holders.size);
        return { holders, rarity, weight: (WEIGHTS[repeats] ?? 0) * rarity };
      })
      .sort((a, b) => a.holders.size - b.holders.size);
    const querySquare = terms.reduce((total, { weight }) => total + weight ** 2, 0);
    const products = new Float64Array(this.#norms.length);
    const covered = new Float64Array(this.#norms.length);
    // The cosine alone prefers a pattern that repeats one word of the query to one that has them all.
    const scoreOf = (document: number): number =>
      ((products[document] ?? 0) / (this.#norms[document] ?? 1) / querySquare) *
      Math.sqrt(covered[document] ?? 0);

    const candidates: number[] = [];
    let finalists: Match[] | undefined;
    let visited = 0;
    for (const { holders, rarity, weight } of terms) {
      const credit = (document: number, repeats: number): void => {
        if (repeats === 0) return;
        if (covered[document] === 0) candidates.push(document);
        products[document] = (products[document] ?? 0) + (WEIGHTS[repeats] ?? 0) * rarity * weight;
        covered[document] = (covered[document] ?? 0) + weight ** 2;
      };
      visited += holders.size;
      const wanted = Math.max(limit, FINALISTS);
      if (visited > POSTINGS_BUDGET && candidates.length >= wanted)
        finalists ??= best(candidates, wanted, scoreOf, audience);
      if (finalists) for (const { document } of finalists) credit(document, holders.repeatsIn(document));
      else holders.each(credit);
    }
    return best(finalists?.map(({ document }) => document) ?? candidates, limit, scoreOf, audience);
  }

  pack(): SavedSearch {
    const postings = this.#postings.pack();
    const { starts, documents, repeats } = postings;
    const squares = new Float64Array(this.#norms.length);
    for (let term = 1; term < starts.length; term++) {
      const start = starts[term - 1] ?? 0;
      const end = starts[term] ?? 0;
      const rarity = this.#rarity(end - start);
      for (let at = start; at < end; at++) {
        const document = documents[at] ?? 0;
        squares[document] = (squares[document] ?? 0) + ((WEIGHTS[repeats[at] ?? 0] ?? 0) * rarity) ** 2;
      }
    }
    this.#norms = Array.from(squares, Math.sqrt);
    this.#unweighed.clear();
    this.#weighedAt = squares.length;
    return { postings, norms: this.#norms };
  }

  #weighChanged(): void {
    const { changed } = this.#postings;
    const hasGrown = this.#norms.length > this.#weighedAt * REWEIGH_AFTER_GROWTH;
    if (hasGrown) this.#weighedAt = this.#norms.length;
    const rarities = new Map<string, number>();
    for (const document of hasGrown ? changed.keys() : this.#unweighed) {
      let square = 0;
      for (const [term, repeats] of changed.get(document) ?? []) {
        const rarity = rarities.get(term) ?? this.#rarity(this.holdersOf(term).size);
        rarities.set(term, rarity);
        square += ((WEIGHTS[repeats] ?? 0) * rarity) ** 2;
      }
      this.#norms[document] = Math.sqrt(square);
    }
    this.#unweighed.clear();
  }

  #rarity(frequency: number): number {
    return Math.log(1 + (this.#norms.length + 1) / (frequency + 1));
  }
}

function best(
  documents: readonly number[],
  limit: number,
  scoreOf: (document: number) => number,
  audience: Audience,
): Match[] {
  const top: Match[] = [];
  const trim = (): Match[] => {
    top.sort((a, b) => b.score - a.score || audience.compare(a.document, b.document)).splice(limit);
    return top;
  };
  let floor = 0;
  for (const document of documents) {
    const score = scoreOf(document);
    if (score < floor || !audience.sees(document)) continue;
    if (top.push({ document, score }) > 2 * limit) floor = trim().at(-1)?.score ?? 0;
  }
  return trim();
}

function tally(terms: readonly string[]): Map<string, number> {
  const repeats = new Map<string, number>();
  for (const term of terms) repeats.set(term, Math.min((repeats.get(term) ?? 0) + 1, MOST_REPEATS));
  return repeats;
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
