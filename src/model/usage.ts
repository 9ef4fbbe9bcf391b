import { z } from "zod";
import { envelope, label, skillName } from "./fields.ts";
import { timestamp } from "./ids.ts";

export const receipt = z.object({
  at: timestamp,
  skill: skillName,
  via: z.enum(["skill-load", "name-gesture"]),
});

/** One machine's usage on one day. */
export const usageFile = z.object({
  type: z.literal("usage"),
  ...envelope,
  machine: label,
  receipts: z.array(receipt).default([]),
});

export type UsageFile = z.output<typeof usageFile>;
export type Receipt = z.output<typeof receipt>;
