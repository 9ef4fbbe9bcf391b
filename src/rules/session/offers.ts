// What one agent is told in a session, after its briefing.
import { digest } from "../../model/ids.ts";
import type { SessionState } from "../../model/session.ts";
import type { Preferences } from "../../model/settings.ts";
import type { Pattern } from "../wiki/fold.ts";
import { briefedIds } from "./brief.ts";
import { pointersNote, recallNote } from "./notes.ts";
import { withForewarning } from "./state.ts";

const RECALL_LESSONS = 5;
const RECALL_BYTES = 6000;
const POINTERS_IN_A_SESSION = 25;

/** A lesson is told once, and a session is told only so much. */
export function offerNote(
  state: SessionState,
  pattern: Pattern,
  now: number,
  isStale = false,
): { state: SessionState; note?: string } {
  const { recalled, recallBytes } = state;
  if (recalled.includes(pattern.id) || recalled.length >= RECALL_LESSONS) return { state };
  const note = recallNote(pattern, now, RECALL_BYTES - recallBytes, isStale);
  return {
    note,
    state: {
      ...state,
      recalled: [...recalled, pattern.id],
      recallBytes: recallBytes + Buffer.byteLength(note),
    },
  };
}

/** Leaves out what the agent has been told already, in its briefing too. */
export function offerPointers(
  state: SessionState,
  patterns: readonly Pattern[],
  occasion: "request" | "file",
): { state: SessionState; note?: string; patternIds: string[] } {
  const told = new Set([
    ...state.pointed,
    ...state.recalled,
    ...state.forewarned,
    ...briefedIds(state.briefing ?? ""),
  ]);
  const fresh = patterns
    .filter(({ id }) => !told.has(id))
    .slice(0, POINTERS_IN_A_SESSION - state.pointed.length);
  const patternIds = fresh.map(({ id }) => id);
  if (fresh.length === 0) return { state, patternIds };
  return {
    state: withForewarning({ ...state, pointed: [...state.pointed, ...patternIds] }, patternIds),
    note: pointersNote(fresh, occasion),
    patternIds,
  };
}

/** Undefined if no control group is drawn. The draw follows from the root session's id, so a resumed session keeps its side. */
export function isHeldOut({ holdout, trackSessions }: Preferences, rootSession = ""): boolean | undefined {
  if (holdout === 0 || !trackSessions) return undefined;
  const draw = Number.parseInt(digest(rootSession, 8), 16) / 2 ** 32;
  return draw < holdout;
}
