// What a period's sessions come to, for the whole team.

import { groupBy, maxBy, sum } from "../../model/collections.ts";
import { DAY_MS } from "../../model/durations.ts";
import { dayOf } from "../../model/ids.ts";
import { compareText } from "../../model/text.ts";
import type { Episode, SessionRow } from "../../model/usage.ts";
import type { Comparison } from "./outcomes.ts";
import { againstHoldout, compareTrials, trialsIn } from "./outcomes.ts";

/** No tokenizer is at hand, and each model has its own. English and code come to about this. */
export const BYTES_PER_TOKEN = 4;
/** The most calls in each bar of the chart. Two more bars follow: slower than these, and never. */
export const CALL_BANDS = [1, 3, 7, 15];

const MOST_DAYS = 366;

export interface Summary {
  sessions: number;
  /** Those whose release and host follow what comes after a failure. */
  followed: number;
  /** A lesson counts once in a session. */
  shown: number;
  /** Failures that already had a lesson. */
  repeats: { met: number; told: number; heldOut: number };
  /** All failures with a note against all without. They are different failures, so it shows no cause. */
  observed: Comparison;
  bands: { with: number[]; without: number[] };
  /** Absent if no session was in a draw. */
  holdout?: Comparison;
  cost: { sessions: number; bytes: number; tokens: number; tokensPerSession: number };
  days: { day: string; told: number; untold: number; unknown: number }[];
  people: { writer: string; sessions: number; lastDay: string }[];
}

/** A machine leaves a row to say that agents which it cannot see have its skills. That is no session. */
export function isSession({ observed, toldBytes, shown, available }: SessionRow): boolean {
  return observed || toldBytes !== undefined || shown.length > 0 || available.length === 0;
}

/** `me` is the writer of the rows that are not in a daily file yet. */
export function summaryOf(rows: readonly SessionRow[], me: string): Summary {
  const isRepeat = ({ patternId, unnamed }: Episode): boolean => patternId !== undefined || unnamed === true;
  const isTold = ({ told }: Episode): boolean => told;
  const episodesIn = (some: readonly SessionRow[]): Episode[] =>
    some.flatMap(({ episodes = [] }) => episodes);
  const episodes = episodesIn(rows);
  const measured = rows.filter(({ toldBytes }) => toldBytes !== undefined);
  const bytes = sum(measured, ({ toldBytes = 0 }) => toldBytes);
  const tokens = Math.round(bytes / BYTES_PER_TOKEN);
  const isDrawn = rows.some(({ holdout }) => holdout !== undefined);
  return {
    sessions: rows.length,
    followed: rows.filter((row) => row.observed && row.episodes !== undefined).length,
    shown: sum(rows, ({ shown, unnamed = 0 }) => shown.length + unnamed),
    repeats: {
      met: episodes.filter(isRepeat).length,
      told: episodes.filter(isTold).length,
      heldOut: episodesIn(rows.filter(({ holdout }) => holdout)).filter(isRepeat).length,
    },
    observed: compareTrials(
      trialsIn(rows, isTold),
      trialsIn(rows, ({ told }) => !told),
    ),
    bands: { with: bandsOf(episodes.filter(isTold)), without: bandsOf(episodes.filter(({ told }) => !told)) },
    holdout: isDrawn ? againstHoldout(trialsIn(rows, isRepeat)) : undefined,
    cost: {
      sessions: measured.length,
      bytes,
      tokens,
      tokensPerSession: Math.round(tokens / (measured.length || 1)),
    },
    days: daysOf(rows).map(([day, own]) => {
      const met = episodesIn(own);
      const told = met.filter(isTold).length;
      const repeats = met.filter(isRepeat).length;
      return { day, told, untold: repeats - told, unknown: met.length - repeats };
    }),
    people: [...groupBy(rows, ({ source }) => source?.writer ?? me)]
      .map(([writer, own]) => ({
        writer,
        sessions: own.length,
        lastDay: dayOf(maxBy(own, ({ at }) => Date.parse(at))?.at ?? ""),
      }))
      .sort((a, b) => b.sessions - a.sessions || compareText(a.writer, b.writer)),
  };
}

/** From the first day with a session to the last, with the quiet days between them. */
function daysOf(rows: readonly SessionRow[]): [day: string, rows: SessionRow[]][] {
  const byDay = groupBy(rows, ({ at }) => dayOf(at));
  const times = [...byDay.keys()].map(Date.parse);
  const last = Math.max(...times);
  const length = Math.min(MOST_DAYS, (last - Math.min(...times)) / DAY_MS + 1);
  return Array.from({ length }, (_, index) => {
    const day = dayOf(new Date(last - (length - 1 - index) * DAY_MS).toISOString());
    return [day, byDay.get(day) ?? []];
  });
}

function bandsOf(episodes: readonly Episode[]): number[] {
  const limits = [...CALL_BANDS, Number.MAX_SAFE_INTEGER, Number.POSITIVE_INFINITY];
  const bands = groupBy(episodes, ({ calls = Number.POSITIVE_INFINITY }) =>
    limits.find((most) => calls <= most),
  );
  return limits.map((most) => bands.get(most)?.length ?? 0);
}
