import { distinct } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { SessionState, SessionTally, Signal } from "../../model/session.ts";
import type { Preferences } from "../../model/settings.ts";
import type { Pattern } from "../wiki/fold.ts";
import { RECALL_BYTES, recallNote } from "./brief.ts";
import { atTurnStart } from "./nudges.ts";
import { isCorrection, withSignal } from "./signals.ts";

// Each rule takes a session's state and returns the next, so it does not matter which process holds it.

const RECALL_LESSONS = 5;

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
  occasion: "request" | "failure",
): { state: SessionState; note?: string } {
  const { recalled, recallBytes } = state;
  if (recalled.includes(pattern.id) || recalled.length >= RECALL_LESSONS) return { state };
  const note = recallNote(pattern, occasion, RECALL_BYTES - recallBytes);
  return {
    note,
    state: {
      ...state,
      recalled: [...recalled, pattern.id],
      recallBytes: recallBytes + Buffer.byteLength(note),
    },
  };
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
