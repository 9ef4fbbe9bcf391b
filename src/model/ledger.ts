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
  patternId,
  files: z.array(draftFile),
  override: override.optional(),
  /** The near-duplicate draft that this one turns into a change of `skill`. */
  copyOf: entryId.optional(),
});

const publish = z.object({ type: z.literal("publish"), ...envelope, skill: skillName, draft: entryId });

const rollback = z.object({
  type: z.literal("rollback"),
  ...envelope,
  skill: skillName,
  tree: objectId,
  reason: text().optional(),
});

const reset = z.object({ type: z.literal("reset"), ...envelope, drafts: z.array(entryId) });

/** What became of a pull request. Anyone can push one, so it may deny a skill but never proves one. */
const outcome = z.object({
  type: z.literal("outcome"),
  ...envelope,
  venue: z.enum(["github", "local"]),
  pull: z.int(),
  skill: skillName,
  purpose: z.enum(["publish", "review", "revert"]),
  event: z.enum(["opened", "merged", "unproven", "closed", "withdrawn", "reverted"]),
  /** The draft, rollback request or unreviewed tree that the pull request was built from. */
  source: label.optional(),
  tree: objectId.optional(),
  before: objectId.optional(),
  commit: objectId.optional(),
  by: label.optional(),
  reason: text().optional(),
});

export const ledgerEntry = z.discriminatedUnion("type", [draft, publish, rollback, reset, outcome]);

export type LedgerEntry = z.output<typeof ledgerEntry>;
export type Draft = z.output<typeof draft>;
export type DraftFile = z.output<typeof draftFile>;
export type Override = z.output<typeof override>;
export type Rollback = z.output<typeof rollback>;
export type Outcome = z.output<typeof outcome>;
export type Purpose = Outcome["purpose"];
export type VenueName = Outcome["venue"];

export function ofType<Item extends { type: string }, Type extends Item["type"]>(
  items: readonly Item[],
  type: Type,
): Extract<Item, { type: Type }>[] {
  return items.filter((item): item is Extract<Item, { type: Type }> => item.type === type);
}
