import { distinct } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { SessionState, SessionTally, Signal } from "../../model/session.ts";
import type { Preferences } from "../../model/settings.ts";
import type { Pattern } from "../wiki/fold.ts";
import { briefedIds } from "./brief.ts";
import { pointersNote, recallNote } from "./notes.ts";
import { atTurnStart } from "./nudges.ts";
import { isCorrection, withSignal } from "./signals.ts";

// Each rule takes a session's state and returns the next, so it does not matter which process holds it.

/** What one agent is told in a session, after its briefing. */
const RECALL_LESSONS = 5;
const RECALL_BYTES = 6000;
const POINTERS_IN_A_SESSION = 25;
const FILES_REMEMBERED = 500;

export function afterRequest(state: SessionState, request: string): SessionState {
  const started = { ...state, nudges: atTurnStart(state.nudges) };
  return isCorrection(request) ? withHint(started, "user-correction", request) : started;
}

export function withHint(state: SessionState, kind: Signal["kind"], text: string): SessionState {
  return { ...state, signals: withSignal(state.signals, kind, text) };
}

export function withForewarning(state: SessionState, patternIds: readonly string[]): SessionState {
  return { ...state, forewarned: distinct([...state.forewarned, ...patternIds]) };
}

export function afterBriefing(state: SessionState, patternIds: readonly string[]): SessionState {
  return { ...withForewarning(state, patternIds), wasBriefed: state.wasBriefed || patternIds.length > 0 };
}

/** A lesson is told once, and a session is told only so much. */
export function offerNote(
  state: SessionState,
  pattern: Pattern,
  now: number,
): { state: SessionState; note?: string } {
  const { recalled, recallBytes } = state;
  if (recalled.includes(pattern.id) || recalled.length >= RECALL_LESSONS) return { state };
  const note = recallNote(pattern, now, RECALL_BYTES - recallBytes);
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

/** Undefined if the agent has opened this file before. Only a hash of its path is kept. */
export function afterOpening(state: SessionState, path: string): SessionState | undefined {
  const file = digest(path, 8);
  return state.opened.includes(file)
    ? undefined
    : { ...state, opened: [...state.opened.slice(-FILES_REMEMBERED), file] };
}

export function withShown(tally: SessionTally, patternIds: readonly string[]): SessionTally {
  return { ...tally, shown: distinct([...tally.shown, ...patternIds]) };
}

export function withLoad(tally: SessionTally, skill: string): SessionTally {
  return { ...tally, loaded: distinct([...tally.loaded, skill]) };
}

export function withFailure(tally: SessionTally, patternId: string): SessionTally {
  const times = new Map(Object.entries(tally.failures)).get(patternId) ?? 0;
  return { ...tally, failures: { ...tally.failures, [patternId]: times + 1 } };
}

/** Undefined if no control group is drawn. The draw follows from the root session's id, so a resumed session keeps its side. */
export function isHeldOut({ holdout, trackSessions }: Preferences, rootSession = ""): boolean | undefined {
  if (holdout === 0 || !trackSessions) return undefined;
  const draw = Number.parseInt(digest(rootSession, 8), 16) / 2 ** 32;
  return draw < holdout;
}
