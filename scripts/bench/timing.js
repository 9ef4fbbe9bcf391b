import { readFileSync } from "node:fs";

/** Runs each contender once a round, in turns, so that the machine's moods hit all alike. Returns sorted times in ms. */
export async function race(rounds, contenders) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      const start = performance.now();
      await work(round);
      times[name].push(performance.now() - start);
    }
  }
  for (const all of Object.values(times)) all.sort((a, b) => a - b);
  return times;
}

export const median = (sorted) => sorted[Math.floor(sorted.length / 2)];
export const p95 = (sorted) => sorted[Math.floor(sorted.length * 0.95)];

/** Linux only. */
export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

export function ensure(condition, what) {
  if (!condition) throw new Error(`The benchmark is void: ${what}`);
}
