import type { Pattern } from "../wiki/fold.ts";
import type { PackedPostings } from "./postings.ts";
import type { Signatures } from "./recall.ts";
import { ErrorIndex } from "./recall.ts";
import type { Audience, Match, SavedSearch } from "./search.ts";
import { SearchIndex } from "./search.ts";

/** Maps cost some thirty times the memory of packed postings. */
const PACK_EVERY = 2000;

export interface SavedIndex {
  words: SavedSearch;
  anchors: PackedPostings;
}

/** Every way to find a pattern. It knows patterns as numbered documents, and nothing of how they are stored. */
export class PatternIndex {
  readonly #words: SearchIndex;
  readonly #errors: ErrorIndex;

  /** The signatures are the bulk of an index, so they are loaded only when a failure is to be recalled. */
  constructor(saved?: SavedIndex, loadSignatures: () => Signatures = () => ({ texts: [], ofDocument: [] })) {
    this.#words = new SearchIndex(saved?.words);
    this.#errors = new ErrorIndex(this.#words, loadSignatures, saved?.anchors);
  }

  set(document: number, pattern: Pattern | undefined): void {
    this.#words.set(document, pattern);
    this.#errors.set(document, pattern);
    if (this.#words.unpacked >= PACK_EVERY) this.#words.pack();
  }

  search(query: string, limit: number, audience: Audience): Match[] {
    return this.#words.search(query, limit, audience);
  }

  recall(output: string, audience: Audience): Match | undefined {
    return this.#errors.recall(output, audience);
  }

  save(): { index: SavedIndex; signatures: Signatures } {
    const { anchors, ...signatures } = this.#errors.pack();
    return { index: { words: this.#words.pack(), anchors }, signatures };
  }
}
