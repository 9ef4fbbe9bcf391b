import * as z from "zod";
import { choice, envelope, label, patternId, skillName } from "./fields.ts";
import { timestamp } from "./ids.ts";

export const receipt = z.object({
  at: timestamp,
  skill: skillName,
  via: z.enum(["skill-load", "name-gesture"]),
});

export const vote = z.object({
  patternId,
  vote: choice("helpful", "harmful"),
  /** The record that the text came from. Version 0.1.0 gave none. */
  on: label.optional(),
});

/** One failure of a session, and what came next. */
export const episode = z.object({
  /** Its lesson, if it had one. */
  patternId: patternId.optional(),
  /** The agent was given that lesson as a note. */
  told: z.boolean(),
  /** After how many more tool calls it went away. Absent if it never did. */
  calls: z.int().min(1).optional(),
});

/** One agent session, as ids and counts. */
export const sessionRow = z.object({
  /** Random. A session that lasts past midnight has a row in two files, and the later one counts. */
  id: label,
  at: timestamp,
  /** Its host sees skill loads and failures. Where it does not, their absence means nothing. */
  observed: z.boolean(),
  /** Present if a control group was being drawn: whether this session fell into it. */
  holdout: z.boolean().optional(),
  shown: z.array(patternId).default([]),
  available: z.array(skillName).default([]),
  loaded: z.array(skillName).default([]),
  /** How often each known pattern's failure occurred. */
  failures: z.record(z.string(), z.int().min(1)).default({}),
  project: label.optional(),
  /** The size of all that its agents were told. */
  toldBytes: z.int().min(0).optional(),
  /** The failures that had a lesson, or were worth one. */
  episodes: z.array(episode).optional(),
});

export const usage = z.object({
  receipts: z.array(receipt).default([]),
  votes: z.array(vote).default([]),
  /** A pattern for each session that opened its page. */
  opens: z.array(patternId).optional(),
  sessions: z.array(sessionRow).default([]),
});

/** One machine's usage on one day. */
export const usageFile = z.object({ type: z.literal("usage"), ...envelope, machine: label, ...usage.shape });

export type Usage = z.output<typeof usage>;
export type UsageFile = z.output<typeof usageFile>;
export type Receipt = z.output<typeof receipt>;
export type Vote = z.output<typeof vote>;
export type Episode = z.output<typeof episode>;
export type SessionRow = z.output<typeof sessionRow>;
export type Tally = Record<Vote["vote"], number>;

export function joinUsage(parts: readonly Usage[]): Usage {
  return {
    receipts: parts.flatMap((part) => part.receipts),
    votes: parts.flatMap((part) => part.votes),
    opens: parts.flatMap((part) => part.opens ?? []),
    sessions: [...new Map(parts.flatMap((part) => part.sessions.map((row) => [row.id, row]))).values()],
  };
}

/** By pattern id, and then by the text that they were cast on. */
export type Tallies = Map<string, Map<string | undefined, Tally>>;

export function addVotes(tallies: Tallies, votes: readonly Vote[]): Tallies {
  for (const { patternId: id, on, vote: cast } of votes) {
    const byText = tallies.get(id) ?? new Map<string | undefined, Tally>();
    const tally = sumOf([byText.get(on)]);
    tally[cast]++;
    tallies.set(id, byText.set(on, tally));
  }
  return tallies;
}

export function sumOf(tallies: readonly (Tally | undefined)[]): Tally {
  const total = (key: keyof Tally): number => tallies.reduce((sum, tally) => sum + (tally?.[key] ?? 0), 0);
  return { helpful: total("helpful"), harmful: total("harmful") };
}

/** A lesson that a person should look at. */
export function isOftenHarmful({ helpful, harmful }: Tally): boolean {
  return harmful >= 3 && harmful > helpful;
}
