// What is remembered of agent sessions. It is plain JSON with no schema, so that a hook can load it at little cost.
import type { Declaration } from "./guard.ts";
import type { SessionRow } from "./usage.ts";

/** Something that may deserve a lesson. It is a hint only: nothing is recorded without an agent's judgement. */
export interface Signal {
  kind: "tool-failure" | "step-error" | "user-correction";
  text: string;
}

export interface Nudges {
  /** Hashes of the actions that have failed and not yet worked. */
  failed: number[];
  callsThisTurn: number;
  hasRecordedThisTurn: boolean;
  /** The agent has been reminded, and has not recorded since. */
  isSpent: boolean;
}

/** What one agent has been shown, and what has happened to it. */
export interface SessionState {
  briefing?: string;
  wasBriefed: boolean;
  /** The lessons that it was given as notes, and the bytes that those took. */
  recalled: string[];
  recallBytes: number;
  /** The lessons that it was pointed to, and hashes of the files that it has opened. */
  pointed: string[];
  opened: number[];
  /** The lessons that came before the work, rather than in answer to a failure. */
  forewarned: string[];
  signals: Signal[];
  nudges: Nudges;
}

/** What a root session and its sub-agents add to their one row in the usage file. */
export type SessionTally = Pick<SessionRow, "id" | "at" | "shown" | "loaded" | "failures">;

/** A root session with its sub-agents, as hooks save it between events. Paths in it start with `~`. */
export interface Conversation {
  /** Where the root agent works. */
  folder?: string;
  tally?: SessionTally;
  /** By agent id. */
  agents: Record<string, SessionState>;
  /** The agents that are owed a briefing. */
  unbriefed: string[];
  declarations: Declaration[];
}

export const ROOT_AGENT = "root";

export function newSessionState(): SessionState {
  return {
    wasBriefed: false,
    recalled: [],
    recallBytes: 0,
    pointed: [],
    opened: [],
    forewarned: [],
    signals: [],
    nudges: { failed: [], callsThisTurn: 0, hasRecordedThisTurn: false, isSpent: false },
  };
}

export function newConversation(): Conversation {
  return { agents: {}, unbriefed: [], declarations: [] };
}
