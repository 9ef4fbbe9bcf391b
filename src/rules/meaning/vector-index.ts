import { sum } from "../../model/collections.ts";
import type { Neighbours } from "../../model/meaning.ts";
import { dot, unit } from "./vectors.ts";

const LARGEST = 127;

/** A direction, in a byte for each dimension. */
interface Packed {
  bytes: Int8Array;
  length: number;
}

/** The cosine of two unrelated texts, for one model. */
export interface Chance {
  mean: number;
  deviation: number;
}

export function chanceAmong(unrelated: readonly Float32Array[]): Chance {
  const units = unrelated.map(unit);
  const cosines = units.flatMap((one, index) => units.slice(0, index).map((other) => dot(one, other)));
  const mean = sum(cosines, (cosine) => cosine) / cosines.length;
  return { mean, deviation: Math.sqrt(sum(cosines, (cosine) => (cosine - mean) ** 2) / cosines.length) };
}

/** Vectors by key. A search reads them all, which takes milliseconds for the largest wiki, and misses nothing. */
export class VectorIndex {
  readonly #vectors = new Map<number, Packed>();

  constructor(saved: Iterable<[number, Int8Array]> = []) {
    for (const [key, bytes] of saved) this.#put(key, bytes);
  }

  has(key: number): boolean {
    return this.#vectors.has(key);
  }

  set(key: number, vector: Float32Array): void {
    const largest = Math.max(...vector.map(Math.abs));
    this.#put(
      key,
      Int8Array.from(vector, (value) => Math.round((value / largest) * LARGEST)),
    );
  }

  /** Says whether any went. */
  keepOnly(keys: { has(key: number): boolean }): boolean {
    const gone = [...this.#vectors.keys()].filter((key) => !keys.has(key));
    for (const key of gone) this.#vectors.delete(key);
    return gone.length > 0;
  }

  nearest(vector: Float32Array, limit: number, { mean, deviation }: Chance): Neighbours["nearest"] {
    const direction = unit(vector);
    const all: Neighbours["nearest"] = [];
    for (const [key, packed] of this.#vectors)
      all.push([key, (cosineWith(packed, direction) - mean) / deviation]);
    const last =
      Float64Array.from(all, ([, nearness]) => nearness)
        .sort()
        .at(-limit) ?? -Infinity;
    return all
      .filter(([, nearness]) => nearness >= last)
      .sort((a, b) => b[1] - a[1] || a[0] - b[0])
      .slice(0, limit);
  }

  save(): [number, Int8Array][] {
    return Array.from(this.#vectors, ([key, { bytes }]) => [key, bytes]);
  }

  #put(key: number, bytes: Int8Array): void {
    this.#vectors.set(key, { bytes, length: Math.sqrt(dot(bytes, bytes)) || 1 });
  }
}

/** It is `dot` again, because a loop that meets only one pair of array types runs several times faster. */
function cosineWith({ bytes, length }: Packed, direction: Float32Array): number {
  let product = 0;
  for (let at = 0; at < bytes.length; at++) product += (bytes[at] ?? 0) * (direction[at] ?? 0);
  return product / length;
}
