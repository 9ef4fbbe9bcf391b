import { indexInSorted } from "../../model/collections.ts";

/** Terms in order of their hash. The documents of term `i` run from `starts[i]` to `starts[i + 1]`, in order. */
export interface PackedPostings {
  hashes: Float64Array;
  starts: Uint32Array;
  documents: Uint32Array;
  repeats: Uint8Array;
}

type Visit = (document: number, repeats: number) => void;

/** The documents that hold one term. */
export interface Holders {
  /** It may still count a few documents that have changed since the last packing. */
  size: number;
  each(visit: Visit): void;
  repeatsIn(document: number): number;
}

export const MOST_REPEATS = 255;
const FRESH_POSTINGS = 150_000;

const NOTHING: PackedPostings = {
  hashes: new Float64Array(),
  starts: new Uint32Array(1),
  documents: new Uint32Array(),
  repeats: new Uint8Array(),
};

/** An inverted index of hashed terms: flat arrays that load without parsing, and maps for what has changed since. */
export class Postings {
  #packed: PackedPostings;
  #freshSize = 0;
  readonly #changed = new Map<number, ReadonlyMap<number, number>>();
  readonly #fresh = new Map<number, Map<number, number>>();

  constructor(packed = NOTHING) {
    this.#packed = packed;
  }

  /** The documents that were set since the last packing, with their terms. */
  get changed(): ReadonlyMap<number, ReadonlyMap<number, number>> {
    return this.#changed;
  }

  /** Maps cost some thirty times the memory of the arrays, and packing costs more as the arrays grow. */
  get isCrowded(): boolean {
    return this.#freshSize > Math.max(FRESH_POSTINGS, this.#packed.documents.length / 8);
  }

  *keys(): Generator<number> {
    yield* this.#packed.hashes;
    yield* this.#fresh.keys();
  }

  set(document: number, terms: ReadonlyMap<number, number>): void {
    for (const term of this.#changed.get(document)?.keys() ?? []) this.#fresh.get(term)?.delete(document);
    this.#changed.set(document, terms);
    this.#freshSize += terms.size;
    for (const [term, repeats] of terms)
      this.#fresh.set(term, (this.#fresh.get(term) ?? new Map()).set(document, repeats));
  }

  of(term: number): Holders {
    const { hashes, starts, documents, repeats } = this.#packed;
    const index = indexInSorted(hashes, term);
    const [start = 0, end = 0] = index < 0 ? [] : [starts[index], starts[index + 1]];
    const fresh = this.#fresh.get(term);
    return {
      size: end - start + (fresh?.size ?? 0),
      each: (visit) => {
        this.#eachPacked(start, end, visit);
        if (fresh) for (const [document, times] of fresh) visit(document, times);
      },
      repeatsIn: (document) =>
        (this.#changed.has(document)
          ? fresh?.get(document)
          : repeats[indexInSorted(documents, document, start, end)]) ?? 0,
    };
  }

  /** Folds the changes into the arrays. */
  pack(): PackedPostings {
    if (this.#changed.size === 0) return this.#packed;
    const old = this.#packed;
    const fresh = this.#fresh;
    const isNew = (hash: number): boolean => indexInSorted(old.hashes, hash) < 0;
    const hashes = Float64Array.from([...old.hashes, ...[...fresh.keys()].filter(isNew)]).sort();
    const room = [...fresh.values()].reduce((total, { size }) => total + size, old.documents.length);
    const starts = new Uint32Array(hashes.length + 1);
    const documents = new Uint32Array(room);
    const repeats = new Uint8Array(room);
    let size = 0;
    let oldIndex = 0;
    const put: Visit = (document, times) => {
      documents[size] = document;
      repeats[size++] = times;
    };
    hashes.forEach((hash, index) => {
      const added = [...(fresh.get(hash) ?? [])].sort(([a], [b]) => b - a);
      const putAddedBefore = (limit: number): void => {
        for (let next = added.at(-1); next && next[0] < limit; next = added.at(-1)) {
          put(...next);
          added.pop();
        }
      };
      if (old.hashes[oldIndex] === hash) {
        this.#eachPacked(old.starts[oldIndex] ?? 0, old.starts[++oldIndex] ?? 0, (document, times) => {
          if (added.length > 0) putAddedBefore(document);
          put(document, times);
        });
      }
      putAddedBefore(Number.POSITIVE_INFINITY);
      starts[index + 1] = size;
    });
    this.#packed = {
      hashes,
      starts,
      documents: documents.subarray(0, size),
      repeats: repeats.subarray(0, size),
    };
    this.#changed.clear();
    this.#fresh.clear();
    this.#freshSize = 0;
    return this.#packed;
  }

  #eachPacked(start: number, end: number, visit: Visit): void {
    const { documents, repeats } = this.#packed;
    for (let at = start; at < end; at++) {
      const document = documents[at] ?? 0;
      if (!this.#changed.has(document)) visit(document, repeats[at] ?? 0);
    }
  }
}
