import { groupBy } from "../../model/collections.ts";
import type { Neighbours } from "../../model/meaning.ts";
import { luckAmong } from "../../model/thresholds.ts";
import type { Chance } from "./chance.ts";
import { cosineOf, type Direction, directionOf, roughDistance, toBytes } from "./direction.ts";

/** In a larger index, only so many passages get an exact cosine: those that look nearest at a rough glance. */
const FINALISTS = 2000;

/** One passage's vector, with its lesson's key. */
export type SavedVector = [key: number, bytes: Int8Array];

interface Passage {
  key: number;
  direction: Direction;
}

/** The vectors of each lesson's passages. A lesson is as near as its nearest passage, less the luck of having many. */
export class VectorIndex {
  readonly #chance: Chance;
  /** How many passages each key has. */
  readonly #sizes = new Map<number, number>();
  #passages: Passage[] = [];

  constructor(chance: Chance, saved: readonly SavedVector[] = []) {
    this.#chance = chance;
    for (const [key, bytes] of saved) this.#put(key, bytes);
  }

  has(key: number): boolean {
    return this.#sizes.has(key);
  }

  add(key: number, vectors: readonly Float32Array[]): void {
    if (this.has(key)) return;
    for (const vector of vectors) this.#put(key, toBytes(vector));
  }

  /** Says whether any went. */
  keepOnly(keys: { has(key: number): boolean }): boolean {
    const gone = [...this.#sizes.keys()].filter((key) => !keys.has(key));
    if (gone.length === 0) return false;
    for (const key of gone) this.#sizes.delete(key);
    this.#passages = this.#passages.filter(({ key }) => this.has(key));
    return true;
  }

  nearest(vector: Float32Array, limit: number): Neighbours["nearest"] {
    const { mean, deviation, average } = this.#chance;
    const sought = directionOf(toBytes(vector), average);
    const nearnessOf = ({ key, direction }: Passage): number =>
      (cosineOf(direction, sought) - mean) / deviation - luckAmong(this.#sizes.get(key) ?? 1);
    const nearestFirst = this.#finalistsFor(sought)
      .map((passage) => ({ key: passage.key, nearness: nearnessOf(passage) }))
      .sort((a, b) => b.nearness - a.nearness || a.key - b.key);
    const byLesson = groupBy(nearestFirst, ({ key }) => key);
    return [...byLesson.values()].slice(0, limit).map(([{ key, nearness }]) => [key, nearness]);
  }

  /** That of the nearest lesson. */
  nearnessTo(vector: Float32Array): number {
    const [nearest] = this.nearest(vector, 1);
    return nearest?.[1] ?? 0;
  }

  save(): SavedVector[] {
    return this.#passages.map(({ key, direction }) => [key, direction.bytes]);
  }

  #finalistsFor(sought: Direction): Passage[] {
    const distances = this.#passages.map(({ direction }) => roughDistance(direction, sought));
    const farthest = new Uint16Array(distances).sort()[FINALISTS] ?? Number.POSITIVE_INFINITY;
    return this.#passages.filter((_, index) => (distances[index] ?? 0) <= farthest);
  }

  #put(key: number, bytes: Int8Array): void {
    this.#sizes.set(key, (this.#sizes.get(key) ?? 0) + 1);
    this.#passages.push({ key, direction: directionOf(bytes, this.#chance.average) });
  }
}
