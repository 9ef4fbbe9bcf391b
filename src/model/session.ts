import * as z from "zod";
import { sessionRow } from "./usage.ts";

const ids = z.array(z.string()).default([]);

/** Something that may deserve a lesson. It is a hint only: nothing is recorded without an agent's judgement. */
const signal = z.object({
  kind: z.enum(["tool-failure", "step-error", "user-correction"]),
  text: z.string(),
});

const nudges = z.object({
  /** The actions that have failed and not yet worked. */
  failed: ids,
  callsThisTurn: z.int().default(0),
  hasRecordedThisTurn: z.boolean().default(false),
  /** The agent has been reminded, and has not recorded since. */
  isSpent: z.boolean().default(false),
});

/** What one agent has been shown, and what has happened to it. It is plain JSON, so a host can save it between events. */
export const sessionState = z.object({
  briefing: z.string().optional(),
  wasBriefed: z.boolean().default(false),
  /** The lessons that it was given as notes, and the bytes that those took. */
  recalled: ids,
  recallBytes: z.int().default(0),
  /** The lessons that it was pointed to, and hashes of the files that it has opened. */
  pointed: ids,
  opened: ids,
  /** The lessons that came before the work, rather than in answer to a failure. */
  forewarned: ids,
  signals: z.array(signal).default([]),
  nudges: nudges.prefault({}),
});

/** What a root session and its sub-agents add to their one row in the usage file. */
export const sessionTally = sessionRow.pick({
  id: true,
  at: true,
  shown: true,
  loaded: true,
  failures: true,
});

export type Signal = z.output<typeof signal>;
export type Nudges = z.output<typeof nudges>;
export type SessionState = z.output<typeof sessionState>;
export type SessionTally = z.output<typeof sessionTally>;
