import type { Pattern } from "../wiki/fold.ts";
import type { FiledErrors, Recognised } from "./error-index.ts";
import { ErrorIndex } from "./error-index.ts";
import { FileIndex } from "./file-index.ts";
import type { PackedPostings } from "./postings.ts";
import type { UserRequest } from "./request.ts";
import { likelyAmong, SHORTLIST, termsOfRequest } from "./request.ts";
import type { Audience, Match, SavedSearch } from "./search.ts";
import { SearchIndex } from "./search.ts";

export interface SavedIndex {
  words: SavedSearch;
  anchors: PackedPostings;
  files: PackedPostings;
}

/** Every way to find a pattern. It knows patterns as numbered documents, and nothing of how they are stored. */
export class PatternIndex {
  readonly #words: SearchIndex;
  readonly #errors: ErrorIndex;
  readonly #files: FileIndex;

  /** The errors are the bulk of an index, so they are loaded only when a failure is to be recalled. */
  constructor(saved?: SavedIndex, loadErrors: () => FiledErrors = () => []) {
    this.#words = new SearchIndex(saved?.words);
    this.#errors = new ErrorIndex(loadErrors, saved?.anchors);
    this.#files = new FileIndex(saved?.files);
  }

  set(document: number, pattern: Pattern | undefined): void {
    this.#words.set(document, pattern);
    this.#errors.set(document, pattern);
    this.#files.set(document, pattern);
  }

  search(query: string, limit: number, audience: Audience): Match[] {
    return this.#words.search(query, limit, audience);
  }

  sharedWords(query: string, document: number): string[] {
    return this.#words.sharedWords(query, document);
  }

  likelyFor(request: UserRequest, audience: Audience): Match[] {
    return likelyAmong(
      this.#words.resembling(termsOfRequest(request, this.#words.size), SHORTLIST, audience),
      this.#words.size,
    );
  }

  candidatesForFile(path: string, audience: Audience): number[] {
    return this.#files.candidatesFor(path, audience);
  }

  recall(output: string, audience: Audience): Recognised | undefined {
    return this.#errors.recall(output, audience);
  }

  save(): { index: SavedIndex; errors: FiledErrors } {
    const { anchors, errors } = this.#errors.pack();
    return { index: { words: this.#words.pack(), anchors, files: this.#files.pack() }, errors };
  }
}
