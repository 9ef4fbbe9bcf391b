const Z_95 = 1.96;

export interface Comparison {
  /** The second mean less the first. */
  difference: number;
  /** The 95% confidence interval of the difference. */
  interval: [number, number];
  /** The difference in standard errors. */
  z: number;
}

export function mean(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0) / (values.length || 1);
}

/**
 * Compares two samples of values from 0 to 1. Each gets one 0 and one 1 added (Agresti and Caffo),
 * so that a few runs which happen to agree do not pass for certainty.
 */
export function compare(first: readonly number[], second: readonly number[]): Comparison {
  const a = estimate(first);
  const b = estimate(second);
  const centre = b.mean - a.mean;
  const error = Math.sqrt(a.variance + b.variance);
  return {
    difference: rounded(mean(second) - mean(first)),
    interval: [rounded(Math.max(-1, centre - Z_95 * error)), rounded(Math.min(1, centre + Z_95 * error))],
    z: centre / error,
  };
}

export function rounded(value: number): number {
  // A tiny negative value rounds to -0, which becomes 0 here.
  return Number(value.toFixed(6)) || 0;
}

function estimate(sample: readonly number[]): { mean: number; variance: number } {
  const values = [...sample, 0, 1];
  const centre = mean(values);
  return { mean: centre, variance: mean(values.map((value) => (value - centre) ** 2)) / values.length };
}
