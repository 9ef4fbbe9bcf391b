import { sum } from "../../model/collections.ts";
import { dot, meanOf, unit } from "./vectors.ts";

/** What one model makes of unrelated texts. */
export interface Chance {
  /** Of the cosine of two of them. */
  mean: number;
  deviation: number;
  /** What they all have in common. */
  average: Float32Array;
}

export function chanceAmong(unrelated: readonly Float32Array[]): Chance {
  const units = unrelated.map(unit);
  const cosines = units.flatMap((one, index) => units.slice(0, index).map((other) => dot(one, other)));
  const mean = sum(cosines, (cosine) => cosine) / cosines.length;
  const variance = sum(cosines, (cosine) => (cosine - mean) ** 2) / cosines.length;
  return { mean, deviation: Math.sqrt(variance), average: meanOf(units) };
}
