import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../../test/support/random.js";

/**
 * Runs each contender once a round, so that the machine's moods hit all alike. Returns sorted times in ms.
 * A process goes on collecting garbage after it has answered, so the order is drawn anew for each round.
 */
export async function race(rounds, contenders, { inOrder = false, before = async () => {} } = {}) {
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  const random = seeded(1);
  for (let round = 0; round < rounds; round++) {
    const turns = Object.entries(contenders).map(([name, work]) => ({
      name,
      work,
      lot: inOrder ? 0 : random(),
    }));
    for (const { name, work } of turns.sort((a, b) => a.lot - b.lot)) {
      await before();
      const start = performance.now();
      await work(round);
      times[name].push(performance.now() - start);
    }
  }
  for (const all of Object.values(times)) all.sort((a, b) => a - b);
  return times;
}

/** Without this, our flush would wait for the file that the peer has just written and left unflushed. */
export async function quietDisk() {
  execFileSync("sync");
  await sleep(60);
}

export const median = (sorted) => sorted[Math.floor(sorted.length / 2)];
export const medians = (times) =>
  Object.fromEntries(Object.entries(times).map(([name, all]) => [name, median(all)]));
export const p95 = (sorted) => sorted[Math.floor(sorted.length * 0.95)];

/** Linux only. */
export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;
}

/** Linux only, where a second has 100 ticks. */
export function cpuSeconds(pid) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) / 100;
}

export function ensure(condition, what) {
  if (!condition) throw new Error(`The benchmark is void: ${what}`);
}
