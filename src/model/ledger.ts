import * as z from "zod";
import { envelope, label, patternId, skillName, text } from "./fields.ts";
import { entryId, objectId } from "./ids.ts";

const threshold = z.int().min(1);

/** Gate figures that the drafter chose in place of the policy's. */
const override = z.object({
  lessons: threshold.optional(),
  patterns: threshold.optional(),
  evidence: threshold.optional(),
  reason: text().optional(),
});

const draftFile = z.object({
  path: z.string(),
  content: z.string(),
  encoding: z.literal("base64").optional(),
  executable: z.boolean().optional(),
});

const draft = z.object({
  type: z.literal("draft"),
  ...envelope,
  skill: skillName,
  /** Absent for a patched, restored or imported skill. */
  patternId: patternId.optional(),
  files: z.array(draftFile),
  override: override.optional(),
  /** The near-duplicate draft that this one turns into a change of `skill`. */
  copyOf: entryId.optional(),
  /** The published tree that it patches. */
  base: objectId.optional(),
  /** The skills that its pull request archives. */
  absorbs: z.array(skillName).optional(),
  /** A person wrote its files. */
  byPerson: z.boolean().optional(),
  /** A hash of the corrections that its pattern had. */
  basis: label.optional(),
  /** Nobody wrote its text: it was composed from the pattern. */
  composed: z.boolean().optional(),
  /** The bot drafted it because the published skill's pattern was revised. */
  follows: z.boolean().optional(),
  imported: z
    .object({ history: label, archived: z.boolean().optional(), absorbedInto: skillName.optional() })
    .optional(),
});

const publish = z.object({
  type: z.literal("publish"),
  ...envelope,
  skill: skillName,
  draft: entryId,
  /** It shares one pull request with the other imported skills. */
  together: z.boolean().optional(),
});

const pin = z.object({ type: z.literal("pin"), ...envelope, skill: skillName, pinned: z.boolean() });

const rollback = z.object({
  type: z.literal("rollback"),
  ...envelope,
  skill: skillName,
  tree: objectId,
  /** The bot found it `idle` or doing `harm`, or a person archives it as `unwanted`. */
  cause: z.enum(["idle", "harm", "unwanted"]).optional(),
  /** The bot asks because this pattern, which the skill came from, was retracted. */
  retracted: patternId.optional(),
  reason: text().optional(),
});

const reset = z.object({ type: z.literal("reset"), ...envelope, drafts: z.array(entryId) });

/** Where a skill is approved. The team's venue is stored as "github" whatever its forge, as format 1 has it. */
export const VENUE = { team: "github", local: "local" } as const;
export const venue = z.enum([VENUE.team, VENUE.local]);

/** What a pull request is for. One that ratifies approves files which reached the branch without approval. */
export const PURPOSE = { publish: "publish", ratify: "review", revert: "revert" } as const;

const use = z.enum(["active", "stale", "idle", "unknown"]);

/** What the weekly check read from the clock and the usage files. */
const checkup = z.object({
  type: z.literal("checkup"),
  ...envelope,
  venue,
  skills: z.array(z.object({ skill: skillName, use, idleDays: z.int() })),
});

const scores = { baseline: z.number().min(0).max(1), candidate: z.number().min(0).max(1) };

export const evaluation = z.object({
  type: z.literal("verdict"),
  ...envelope,
  skill: skillName,
  tree: objectId,
  /** Hashes of the skill's files, the rubric and the cases, and the model's name. */
  basis: z.object({ skill: label, rubric: label, cases: label, model: label }),
  result: z.object({
    decision: z.enum(["accepted", "deferred", "rejected"]),
    ...scores,
    interval: z.tuple([z.number(), z.number()]),
    /** On each side. */
    runs: z.int(),
    /** The runs in which the agent loaded the skill, if it says. */
    loaded: z.int().optional(),
    cases: z.array(z.object({ name: label, ...scores })),
  }),
});

/** What became of a pull request. Anyone can push one, so it may deny a skill but never proves one. */
const outcome = z.object({
  type: z.literal("outcome"),
  ...envelope,
  venue,
  pull: z.int(),
  skill: skillName,
  purpose: z.enum([PURPOSE.publish, PURPOSE.ratify, PURPOSE.revert]),
  event: z.enum(["opened", "merged", "unproven", "closed", "withdrawn", "reverted"]),
  /** The draft, rollback request or unreviewed tree that the pull request was built from. */
  source: label.optional(),
  tree: objectId.optional(),
  before: objectId.optional(),
  commit: objectId.optional(),
  by: label.optional(),
  reason: text().optional(),
});

export const ledgerEntry = z.discriminatedUnion("type", [
  draft,
  publish,
  rollback,
  reset,
  outcome,
  pin,
  checkup,
  evaluation,
]);

export type LedgerEntry = z.output<typeof ledgerEntry>;
export type Draft = z.output<typeof draft>;
export type DraftFile = z.output<typeof draftFile>;
export type Override = z.output<typeof override>;
export type Rollback = z.output<typeof rollback>;
export type Outcome = z.output<typeof outcome>;
export type Checkup = z.output<typeof checkup>;
export type Use = z.output<typeof use>;
export type Evaluation = z.output<typeof evaluation>;
export type Purpose = Outcome["purpose"];
export type VenueName = Outcome["venue"];

export function ofType<Item extends { type: string }, Type extends Item["type"]>(
  items: readonly Item[],
  type: Type,
): Extract<Item, { type: Type }>[] {
  return items.filter((item): item is Extract<Item, { type: Type }> => item.type === type);
}
