// What came after failures, and whether a difference between two sets of sessions is more than chance.

import { groupBy, sum } from "../../model/collections.ts";
import type { Episode, SessionRow } from "../../model/usage.ts";

/** On each side of a comparison. */
export const FEWEST_SESSIONS = 10;
/** A report is read again and again, which gives chance many tries. */
const CLEAR_Z = 2.8;

/** Some of one session's failures. They share its agent and its task, so together they are one observation. */
export interface Trial {
  row: SessionRow;
  episodes: readonly Episode[];
  /** Machines differ in their agents and in their share of held-out sessions, so only like is compared with like. */
  stratum: string;
  /** 1 if the next call mended each failure, less the longer they took, and 0 if none went away. */
  ease: number;
}

export interface Outcomes {
  sessions: number;
  failures: number;
  /** Those that went away in their session. */
  gone: number;
  /** Of those that went away. */
  medianCalls?: number;
}

export interface Comparison {
  finding: "too little data" | "no clear difference" | "quicker" | "slower";
  with: Outcomes;
  without: Outcomes;
  /** How much better the side `with` did, in standard errors. */
  z?: number;
}

export function trialOf(row: SessionRow, episodes: readonly Episode[]): Trial {
  const ease =
    sum(episodes, ({ calls }) => (calls === undefined ? 0 : 1 / Math.sqrt(calls))) / episodes.length;
  return { row, episodes, ease, stratum: `${row.source?.machine} ${row.at.slice(0, 7)}` };
}

export function trialsIn(rows: readonly SessionRow[], isWanted: (episode: Episode) => boolean): Trial[] {
  return rows
    .map((row) => trialOf(row, row.episodes?.filter(isWanted) ?? []))
    .filter(({ episodes }) => episodes.length > 0);
}

export function outcomesOf(trials: readonly Trial[]): Outcomes {
  const episodes = trials.flatMap((trial) => trial.episodes);
  const calls = episodes.flatMap((episode) => episode.calls ?? []).sort((a, b) => a - b);
  const middle = calls.slice(Math.ceil(calls.length / 2) - 1, Math.floor(calls.length / 2) + 1);
  return {
    sessions: trials.length,
    failures: episodes.length,
    gone: calls.length,
    medianCalls: calls.length > 0 ? sum(middle, (each) => each) / middle.length : undefined,
  };
}

/** `tries` is how many such comparisons are being made: the more, the clearer each must be. */
export function compareTrials(withIt: readonly Trial[], without: readonly Trial[], tries = 1): Comparison {
  const sides = { with: outcomesOf(withIt), without: outcomesOf(without) };
  const controls = groupBy(without, ({ stratum }) => stratum);
  const strata = [...groupBy(withIt, ({ stratum }) => stratum)]
    .filter(([stratum]) => controls.has(stratum))
    .map(([stratum, treated]) => ({
      treated: treated.map(({ ease }) => ease),
      all: [...treated, ...(controls.get(stratum) ?? [])].map(({ ease }) => ease),
    }));
  const treated = sum(strata, (stratum) => stratum.treated.length);
  const untreated = sum(strata, ({ all }) => all.length) - treated;
  if (Math.min(treated, untreated) < FEWEST_SESSIONS) return { finding: "too little data", ...sides };

  const shuffles = strata.map(({ all, treated }) => againstShuffling(all, treated));
  const variance = sum(shuffles, (shuffle) => shuffle.variance);
  const z = variance > 1e-9 ? sum(shuffles, ({ excess }) => excess) / Math.sqrt(variance) : 0;
  // A normal tail falls as exp(-z²/2), so this keeps the chance of any false finding as it is for one try.
  const bar = Math.sqrt(CLEAR_Z ** 2 + 2 * Math.log(Math.max(1, tries)));
  const finding = z >= bar ? "quicker" : z <= -bar ? "slower" : "no clear difference";
  return { finding, ...sides, z: Number(z.toFixed(2)) };
}

/** How far the treated sessions' total lies above that of as many drawn by lot, and how much such a total varies. */
function againstShuffling(all: number[], treated: number[]): { excess: number; variance: number } {
  const mean = sum(all, (ease) => ease) / all.length;
  const spread = sum(all, (ease) => (ease - mean) ** 2) / (all.length - 1);
  return {
    excess: sum(treated, (ease) => ease - mean),
    variance: (spread * treated.length * (all.length - treated.length)) / all.length,
  };
}

/** Held-out sessions against those that were in the same draw. Only this can show that a note made the difference. */
export function againstHoldout(trials: readonly Trial[], tries = 1): Comparison {
  const drawn = (holdout: boolean): Trial[] => trials.filter(({ row }) => row.holdout === holdout);
  return compareTrials(drawn(false), drawn(true), tries);
}
