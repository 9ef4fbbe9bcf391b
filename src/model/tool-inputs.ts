import * as z from "zod";
import { choice, label, patternId, text } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { REVISED_FIELDS, revisedText } from "./records.ts";

// Apart from their operations, so that a host can offer a tool without loading what it does.

const MOST_OPERATIONS = 1000;

export const curateInput = z.looseObject({
  action: choice(
    "add",
    "revise",
    "retract",
    "merge",
    "restore",
    "clear",
    "helpful",
    "harmful",
    "duplicates",
    "confirm",
    "separate",
    "status",
    "undo",
  ).optional(),
  patternId: patternId.optional(),
  reason: text().optional(),
  into: patternId.optional(),
  from: z.array(patternId).max(MOST_OPERATIONS).optional(),
  keep: choice("both", "standing", "other").optional(),
  about: choice("expired", "stale", "disputed", "unhelpful").optional(),
  rival: label.optional(),
  records: z.array(label).max(MOST_OPERATIONS).optional(),
  session: label.optional(),
  writer: label.optional(),
  ...revisedText.shape,
  errors: z.array(text()).optional(),
  empty: z.array(z.enum(REVISED_FIELDS)).optional(),
  basis: label.optional(),
  operations: z.array(z.record(z.string(), z.unknown())).min(1).max(MOST_OPERATIONS).optional(),
  dryRun: z.boolean().optional(),
});

const figure = z.int().min(1).max(1000).optional();

export const proposeInput = z.strictObject({
  action: choice("status", "draft", "read", "patch", "reset").default("status"),
  patternId: patternId.optional(),
  name: z.string().optional(),
  description: text().optional(),
  instructions: text(LIMITS.skillFileChars).optional(),
  version: z.string().optional(),
  path: z.string().optional(),
  old: z.string().optional(),
  new: z.string().max(LIMITS.supportFileBytes).optional(),
  absorbs: z.array(z.string()).optional(),
  projects: z.array(z.string()).max(LIMITS.listItems).optional(),
  minCases: figure,
  minRepeat: figure,
  minScenes: figure,
  overrideReason: text().optional(),
  confirmReset: z.boolean().optional(),
});

export const releaseInput = z.strictObject({
  action: choice("status", "publish", "rollback", "receipts").default("status"),
  name: z.string().optional(),
  reason: text().optional(),
  confirm: z.boolean().optional(),
  approvalToken: z.string().optional(),
});

const paths = z.array(z.string().min(1).max(4096)).max(500).optional();

export const guardInput = z.strictObject({
  action: choice("prepare", "claim", "release", "board"),
  targets: paths,
  target: z.string().max(4096).optional(),
  scope: z.string().optional(),
  expectedCount: z.int().min(1).optional(),
  backup: z.string().optional(),
  backupSha256: z.string().optional(),
  paths,
  owner: label.optional(),
  revision: z.int().optional(),
});

export const searchInput = z.strictObject({
  query: z.string().optional(),
  error: z.string().optional(),
  request: z.string().optional(),
  files: z.array(z.string()).max(500).optional(),
  patternId: z.string().optional(),
  limit: z.int().min(1).max(50).optional(),
});

/** Where a long reply goes on. */
export const pageInput = z.object({ offset: z.int().min(0).optional() });
