import type { SessionRow } from "../../model/usage.ts";
import { type Comparison, compare } from "./statistics.ts";

const FEWEST_SESSIONS = 30;
/** How far back sessions count. */
export const IMPACT_DAYS = 365;
/** A weekly check gives chance many tries. At 2.8, fewer than one half-year in twenty has a false finding. */
const CLEAR_Z = 2.8;

export interface Side {
  sessions: number;
  /** The sessions in which the failure occurred. */
  failing: number;
}

export interface Impact extends Partial<Omit<Comparison, "z">> {
  finding: "too little data" | "no clear change" | "better" | "worse";
  without: Side;
  with: Side;
}

export interface Published {
  skill: string;
  at: string;
  /** The ids of the patterns that it answers, aliases included. */
  patternIds: readonly string[];
  /** When their failure first had a lesson. Until then no session could have recognised it. */
  knownSince: string;
}

/** How often a skill's failures recur, before its publication and after. */
export function skillImpact(
  { skill, at, patternIds, knownSince }: Published,
  sessions: readonly SessionRow[],
): Impact {
  const comparable = sessions.filter((row) => row.observed && !row.holdout && row.at >= knownSince);
  return impactOf(
    patternIds.length > 0 ? comparable.filter((row) => row.at < at) : [],
    comparable.filter((row) => row.at >= at && row.available.includes(skill)),
    (row) => patternIds.some((id) => Object.hasOwn(row.failures, id)),
  );
}

/** The sessions that drew no briefing and no recall, against those that were in the same draw and got both. */
export function wikiImpact(sessions: readonly SessionRow[]): Impact {
  return impactOf(
    sessions.filter((row) => row.holdout === true),
    sessions.filter((row) => row.holdout === false),
    (row) => Object.keys(row.failures).length > 0,
  );
}

export function describeImpact(impact: Impact, [without, withIt] = ["before", "after"]): string {
  const share = ({ failing, sessions }: Side): string =>
    `${failing} of ${sessions} sessions${sessions > 0 ? ` (${Math.round((100 * failing) / sessions)}%)` : ""}`;
  const points = (value: number): string => `${value > 0 ? "+" : ""}${Math.round(100 * value)}`;
  const { finding, difference = 0, interval } = impact;
  const change = interval
    ? `; ${points(difference)} points, 95% interval ${interval.map(points).join(" to ")}`
    : "";
  return `${finding}: the failure came up in ${share(impact.without)} ${without}, and ${share(impact.with)} ${withIt}${change}`;
}

function impactOf(
  without: readonly SessionRow[],
  withIt: readonly SessionRow[],
  hasFailed: (row: SessionRow) => boolean,
): Impact {
  const outcomes = (rows: readonly SessionRow[]): number[] => rows.map((row) => Number(hasFailed(row)));
  const side = (rows: readonly SessionRow[]): Side => ({
    sessions: rows.length,
    failing: rows.filter(hasFailed).length,
  });
  const sides = { without: side(without), with: side(withIt) };
  if (Math.min(without.length, withIt.length) < FEWEST_SESSIONS)
    return { finding: "too little data", ...sides };
  const { z, ...comparison } = compare(outcomes(without), outcomes(withIt));
  return { finding: findingFor(z), ...sides, ...comparison };
}

function findingFor(z: number): Impact["finding"] {
  if (z >= CLEAR_Z) return "worse";
  return z <= -CLEAR_Z ? "better" : "no clear change";
}
