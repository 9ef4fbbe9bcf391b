import type { Pattern } from "../wiki/fold.ts";
import type { Recognised, SavedErrors } from "./error-index.ts";
import { ErrorIndex } from "./error-index.ts";
import { FileIndex } from "./file-index.ts";
import { fusedSearch, type Nearness } from "./fusion.ts";
import type { PackedPostings } from "./postings.ts";
import type { UserRequest } from "./request.ts";
import { SHORTLIST, termsOfRequest } from "./request.ts";
import type { Audience, Match, Resemblance, SavedSearch } from "./search.ts";
import { SearchIndex } from "./search.ts";

export interface SavedIndex {
  words: SavedSearch;
  errors: SavedErrors;
  files: PackedPostings;
}

/** Reads one part of a saved index. */
export type IndexLoader = <Part extends keyof SavedIndex>(part: Part) => SavedIndex[Part] | undefined;

/** So few changes can wait for a search, which a process that only briefs or recalls never makes. */
const MOST_WAITING = 25;

/** Every way to find a pattern. It knows patterns as numbered documents, and loads each part when it is first used. */
export class PatternIndex {
  readonly #load: IndexLoader;
  readonly #errors: ErrorIndex;
  readonly #waiting = new Map<number, Pattern | undefined>();
  #loaded: { words: SearchIndex; files: FileIndex } | undefined;

  constructor(load: IndexLoader) {
    this.#load = load;
    this.#errors = new ErrorIndex(() => load("errors"));
  }

  set(document: number, pattern: Pattern | undefined): void {
    this.#errors.set(document, pattern);
    this.#waiting.set(document, pattern);
    if (this.#waiting.size > MOST_WAITING) this.#catchUp();
  }

  /** For a process that searches, and has a moment: the next search then has nothing to catch up with. */
  prepare(): void {
    if (this.#loaded) this.#catchUp();
  }

  search(query: string, limit: number, audience: Audience, nearness?: Nearness): Match[] {
    if (!nearness) return this.#words.search(query, limit, audience);
    const byWords = this.#words.search(query, Math.max(limit, SHORTLIST), audience);
    return fusedSearch(query, byWords, nearness).slice(0, limit);
  }

  sharedWords(query: string, document: number): string[] {
    return this.#words.sharedWords(query, document);
  }

  /** The lessons that a request's words resemble, the best first. Undefined for small talk. */
  resemblingRequest(request: UserRequest, audience: Audience): Resemblance[] | undefined {
    const terms = termsOfRequest(request);
    return terms.length > 0 ? this.#words.resembling(terms, SHORTLIST, audience) : undefined;
  }

  candidatesForFile(path: string, audience: Audience): number[] {
    return this.#catchUp().files.candidatesFor(path, audience);
  }

  recall(output: string, audience: Audience): Recognised[] {
    return this.#errors.recall(output, audience);
  }

  resembling(output: string, audience: Audience): Recognised[] {
    return this.#errors.resembling(output, audience);
  }

  save(): SavedIndex {
    return { words: this.#words.pack(), errors: this.#errors.pack(), files: this.#catchUp().files.pack() };
  }

  get #words(): SearchIndex {
    return this.#catchUp().words;
  }

  #catchUp(): { words: SearchIndex; files: FileIndex } {
    this.#loaded ??= {
      words: new SearchIndex(this.#load("words")),
      files: new FileIndex(this.#load("files")),
    };
    for (const [document, pattern] of this.#waiting) {
      this.#loaded.words.set(document, pattern);
      this.#loaded.files.set(document, pattern);
    }
    this.#waiting.clear();
    return this.#loaded;
  }
}
