import type { Entry } from "../../model/entries.ts";
import { isRecord } from "../../model/entries.ts";
import { dayOf, UNDATED } from "../../model/ids.ts";
import { isSighting } from "../../model/records.ts";
import type { SessionRow, Tallies } from "../../model/usage.ts";
import { addVotes } from "../../model/usage.ts";

const MEETINGS_KEPT = 50;

/** Running counts, so that a status or a chart need not open every drawer. */
export interface Statistics {
  totals: { records: number; local: number };
  votes: Tallies;
  /** When an agent last met each pattern's failure. */
  lastMet: Map<string, string>;
  /** By project and then by pattern: when the latest sessions there met its failure. */
  metIn: Map<string, Map<string, string[]>>;
  /** New lessons and repeats, by day. */
  daily: Map<string, { lessons: number; repeats: number }>;
  /** When each writer was last heard from. */
  writers: Map<string, string>;
}

export function noStatistics(): Statistics {
  return {
    totals: { records: 0, local: 0 },
    votes: new Map(),
    lastMet: new Map(),
    metIn: new Map(),
    daily: new Map(),
    writers: new Map(),
  };
}

export function countEntry(
  { totals, votes, lastMet, metIn, daily, writers }: Statistics,
  entry: Entry,
): void {
  const lastHeard = writers.get(entry.writer);
  if (lastHeard === undefined || entry.at > lastHeard) writers.set(entry.writer, entry.at);
  if (entry.type === "usage") {
    addVotes(votes, entry.votes);
    for (const { at, failures } of entry.sessions)
      for (const id of Object.keys(failures)) if (at > (lastMet.get(id) ?? UNDATED)) lastMet.set(id, at);
    for (const row of entry.sessions) countMeetings(metIn, row);
  }
  if (!isRecord(entry)) return;
  totals.records++;
  if (!isSighting(entry)) return;
  const day = daily.get(dayOf(entry.at)) ?? { lessons: 0, repeats: 0 };
  day[entry.type === "lesson" ? "lessons" : "repeats"]++;
  daily.set(dayOf(entry.at), day);
}

function countMeetings(metIn: Statistics["metIn"], { project, at, failures }: SessionRow): void {
  if (project === undefined) return;
  const byPattern = metIn.get(project) ?? new Map<string, string[]>();
  // A session that lasts past midnight has two rows, with one time.
  for (const id of Object.keys(failures))
    byPattern.set(id, [...new Set(byPattern.get(id)).add(at)].sort().slice(-MEETINGS_KEPT));
  metIn.set(project, byPattern);
}
