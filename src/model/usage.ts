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
  /** It had one, which the team does not know. */
  unnamed: z.boolean().optional(),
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
  /** Present if lessons that the team does not know are left out: how many of those were shown. */
  unnamed: z.int().min(0).optional(),
});

export const usage = z.object({
  receipts: z.array(receipt).default([]),
  votes: z.array(vote).default([]),
  /** A pattern for each session that opened its page. */
  opens: z.array(patternId).optional(),
  sessions: z.array(sessionRow).default([]),
  /** Never shared: the whole rows of sessions whose shared row leaves lessons out. */
  wholeRows: z.array(sessionRow).optional(),
});

/** One machine's usage on one day. */
export const usageFile = z.object({ type: z.literal("usage"), ...envelope, machine: label, ...usage.shape });

export type Usage = Omit<z.output<typeof usage>, "sessions"> & { sessions: SessionRow[] };
export type UsageFile = z.output<typeof usageFile>;
export type Receipt = z.output<typeof receipt>;
export type Vote = z.output<typeof vote>;
export type Episode = z.output<typeof episode>;
/** A row that was read from a daily file knows its `source`. */
export type SessionRow = z.output<typeof sessionRow> & { source?: Pick<UsageFile, "writer" | "machine"> };
export type Tally = Record<Vote["vote"], number>;

export function joinUsage(parts: readonly (Usage | UsageFile)[]): Usage {
  const byId = (rows: SessionRow[]): Map<string, SessionRow> => new Map(rows.map((row) => [row.id, row]));
  const whole = byId(parts.flatMap((part) => part.wholeRows ?? []));
  const rows = parts.flatMap((part) =>
    "machine" in part
      ? part.sessions.map((row) => ({ ...row, source: { writer: part.writer, machine: part.machine } }))
      : part.sessions,
  );
  const completed = (row: SessionRow): SessionRow => {
    const own = row.unnamed === undefined ? undefined : whole.get(row.id);
    return own ? { ...own, source: row.source } : row;
  };
  return {
    receipts: parts.flatMap((part) => part.receipts),
    votes: parts.flatMap((part) => part.votes),
    opens: parts.flatMap((part) => part.opens ?? []),
    sessions: [...byId(rows).values()].map(completed),
    ...(whole.size > 0 && { wholeRows: [...whole.values()] }),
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
