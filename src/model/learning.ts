import * as z from "zod";

// What a machine keeps for itself in order to learn. None of it is ever shared.

const failureGroup = z.object({
  action: z.string(),
  class: z.string(),
  excerpt: z.string(),
  project: z.string(),
  isPrivate: z.boolean(),
  isRecorded: z.boolean(),
  /** Hashes of the agent sessions that met it. */
  sessions: z.array(z.string()),
  lastAt: z.string(),
  /** Once it recurs: a redacted output that showed it, and the lessons that this output matched at the time. */
  sample: z.object({ output: z.string(), known: z.array(z.string()) }).optional(),
});

/** By signature, the longest unseen first. */
export const failures = z.object({
  groups: z.record(z.string(), failureGroup).default({}),
  /** The keys of failures that a person has found to need no lesson. */
  dismissed: z.array(z.string()).default([]),
});

export const activityEvent = z.object({
  at: z.string(),
  kind: z.enum(["review", "sync", "guard", "claim"]),
  ok: z.boolean(),
  text: z.string(),
  /** A call that the guard allowed with no declaration. */
  isRoutine: z.boolean().optional(),
  details: z.record(z.string(), z.unknown()).optional(),
});

export type FailureGroup = z.output<typeof failureGroup>;
export type ActivityEvent = z.output<typeof activityEvent>;

/** A failure that recurred in past transcripts. Its text is redacted. */
const candidate = z.object({
  signature: z.string(),
  action: z.string(),
  error: z.string(),
  sessions: z.int(),
  agents: z.array(z.string()),
  projects: z.array(z.string()),
  /** It comes from a project whose lessons stay on this machine. */
  isPrivate: z.boolean(),
  /** For some of its occurrences: the steps up to the next success, which is the last of them. */
  fixes: z.array(z.array(z.string())),
});

export const mined = z.object({ candidates: z.array(candidate).default([]) });

export type MinedFailure = z.output<typeof candidate>;
