// Each rule takes a session's state and returns the next, so it does not matter which process holds it.
import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { SessionState, SessionTally, Signal } from "../../model/session.ts";
import { atTurnStart } from "./nudges.ts";
import { withSignal } from "./signals.ts";

const FILES_REMEMBERED = 500;

export function afterRequest(state: SessionState): SessionState {
  return { ...state, nudges: atTurnStart(state.nudges) };
}

/** After a clear or a compaction the agent no longer knows what it was told, so it may be told again. */
export function afterForgetting(state: SessionState): SessionState {
  return { ...state, recalled: [], recallBytes: 0, pointed: [], opened: [], forewarned: [] };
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

/** Undefined if the agent has opened this file before. Only a hash of its path is kept. */
export function afterOpening(state: SessionState, path: string): SessionState | undefined {
  const file = hashOf(path);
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
