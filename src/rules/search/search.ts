import { distinct, sum } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import { ofType } from "../../model/ledger.ts";
import { chanceSupport } from "../../model/thresholds.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Holders, MOST_REPEATS, type PackedPostings, Postings } from "./postings.ts";
import { charactersOf, isPair, termsOf, wordsHeld } from "./terms.ts";

export interface Match {
  document: number;
  /** From 0 to 1. */
  score: number;
  /** Its meaning is near that of the query, whatever its words. */
  isNear?: boolean;
}

/** Which documents a reader may see, and which of two with one score comes first. */
export interface Audience {
  sees(document: number): boolean;
  compare(a: number, b: number): number;
}

/** How well a document fits a request. */
export interface Resemblance extends Match {
  /** Its support, as a multiple of what chance gives. At 1, the request is likely about it. */
  sureness: number;
}

/** One term of a query. */
interface Sought {
  holders: Holders;
  rarity: number;
  weight: number;
}

export interface SavedSearch {
  postings: PackedPostings;
  norms: number[];
}

const TITLE_WEIGHT = 5;
/** Past this many postings, a query's commoner terms only rank the best candidates that its rarer ones found. */
const POSTINGS_BUDGET = 12_000;
const FINALISTS = 100;
const SMALL_WIKI = 100;
const COVERAGE_MATTERS_UP_TO = 16;
const QUERY_CHARS = 20_000;
/** The cosine favours short lessons. A request's score gives this power of a lesson's length back. */
const LENGTH_POWER = 0.25;
/** One shared word is often chance, so a lesson's support counts only this much of the strongest. */
const STRONGEST_COUNTS = 0.25;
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

  set(document: number, pattern: Pattern | undefined): void {
    this.#postings.set(document, tally(pattern ? termsOfPattern(pattern) : []));
    this.#norms[document] = 1;
    this.#unweighed.add(document);
    if (this.#postings.isCrowded) this.pack();
  }

  search(query: string, limit: number, audience: Audience): Match[] {
    const terms = this.#sought(termsOfQuery(query));
    // The cosine alone prefers a pattern that repeats one word of a short query to one that has them all.
    return this.#rank(terms, limit, audience, terms.length <= COVERAGE_MATTERS_UP_TO);
  }

  /** With no regard to coverage, since no lesson covers a whole request. The best comes first. */
  resembling(requestTerms: readonly string[], limit: number, audience: Audience): Resemblance[] {
    const terms = this.#sought(requestTerms);
    const chance = chanceSupport(terms.length, this.size);
    const familiarity = this.#familiarity(requestTerms);
    return this.#rank(terms, limit, audience, false)
      .map(({ document, score: cosine }) => {
        const shares = terms.map(
          ({ holders, rarity, weight }) => (WEIGHTS[holders.repeatsIn(document)] ?? 0) * rarity * weight,
        );
        const strongest = Math.max(...shares) / sum(shares, (share) => share);
        // In units of the rarest word, a lesson's length does not change as the wiki grows.
        const length = (this.#norms[document] ?? 1) / this.#rarity(0);
        const fit = cosine * length ** LENGTH_POWER;
        const support = fit * familiarity * (1 - strongest * (1 - STRONGEST_COUNTS));
        return { document, score: fit / (1 + fit), sureness: support / chance };
      })
      .sort((a, b) => b.score - a.score);
  }

  /** The words of a query that a document has, the most telling first. */
  sharedWords(query: string, document: number): string[] {
    const holdersOf = (term: string): Holders => this.#postings.of(hashOf(term));
    const shared = wordsHeld(query, (term) => holdersOf(term).repeatsIn(document) > 0).map(
      ({ word, terms }) => ({ word, holders: Math.min(...terms.map((term) => holdersOf(term).size)) }),
    );
    return distinct(shared.sort((a, b) => a.holders - b.holders).map(({ word }) => word));
  }

  get size(): number {
    return this.#norms.length;
  }

  /** The share of the terms that some lesson has. A request about something else is full of words that none has. */
  #familiarity(terms: readonly string[]): number {
    const isKnown = (term: string): boolean => this.#postings.of(hashOf(term)).size > 0;
    // A pair of characters often straddles two words, so its absence tells nothing.
    const telling = distinct(terms).filter((term) => isKnown(term) || !isPair(term));
    return telling.filter(isKnown).length / telling.length;
  }

  /** The rarest first. */
  #sought(queryTerms: readonly string[]): Sought[] {
    // In a small wiki a few changes shift every rarity, and packing makes them exact.
    if (this.#postings.changed.size > 0 && this.size <= SMALL_WIKI) this.pack();
    this.#weighChanged();
    return [...tally(queryTerms)]
      .map(([term, repeats]) => {
        const holders = this.#postings.of(term);
        const rarity = this.#rarity(holders.size);
        return { holders, rarity, weight: (WEIGHTS[repeats] ?? 0) * rarity };
      })
      .sort((a, b) => a.holders.size - b.holders.size);
  }

  #rank(terms: readonly Sought[], limit: number, audience: Audience, coverageMatters: boolean): Match[] {
    const querySquare = sum(terms, ({ weight }) => weight ** 2);
    const products = new Float64Array(this.size);
    const covered = new Float64Array(this.size);
    const scaleOf = (document: number): number => (this.#norms[document] ?? 1) * Math.sqrt(querySquare);
    const scoreOf = (document: number): number =>
      ((products[document] ?? 0) / scaleOf(document)) *
      (coverageMatters ? Math.sqrt((covered[document] ?? 0) / querySquare) : 1);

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
    const rarities = new Map<number, number>();
    for (const document of hasGrown ? changed.keys() : this.#unweighed) {
      let square = 0;
      for (const [term, repeats] of changed.get(document) ?? []) {
        const rarity = rarities.get(term) ?? this.#rarity(this.#postings.of(term).size);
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

function tally(terms: readonly string[]): Map<number, number> {
  const repeats = new Map<number, number>();
  for (const hash of terms.map(hashOf))
    repeats.set(hash, Math.min((repeats.get(hash) ?? 0) + 1, MOST_REPEATS));
  return repeats;
}

function termsOfPattern(pattern: Pattern): string[] {
  const headline = [pattern.title, ...pattern.keywords].join("\n");
  const texts = distinct([
    pattern.id,
    ...pattern.aliases,
    pattern.rootCause,
    pattern.general,
    pattern.when,
    ...pattern.errors,
    ...pattern.otherCauses,
    ...pattern.otherMethods,
    ...pattern.details,
    ...pattern.files,
    ...pattern.commands,
    ...pattern.sightings.flatMap((seen) => [seen.projectContext, seen.evidence]),
    ...ofType(pattern.sightings, "lesson").flatMap(({ title, when }) => [title, when]),
  ]).filter((text) => text !== pattern.title);
  const filedUnder = (text = ""): string[] => [...termsOf(text), ...charactersOf(text)];
  return [...weighedAsTitle(filedUnder(headline)), ...texts.flatMap(filedUnder)];
}

/** A query of several lines is a report: its first line is its title. */
function termsOfQuery(query: string): string[] {
  const [title = "", ...rest] = query.slice(0, QUERY_CHARS).trim().split("\n");
  if (rest.length === 0) return termsOf(title);
  return [...weighedAsTitle(termsOf(title)), ...termsOf(rest.join("\n"))];
}

function weighedAsTitle(terms: readonly string[]): string[] {
  return Array.from({ length: TITLE_WEIGHT }, () => terms).flat();
}
