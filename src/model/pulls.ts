import * as z from "zod";
import type { Purpose } from "./ledger.ts";
import { venue } from "./ledger.ts";

export const pull = z.object({
  number: z.int(),
  url: z.string().optional(),
  state: z.enum(["open", "closed", "merged"]),
  title: z.string(),
  body: z.string(),
  author: z.string(),
  /** Empty when the head is in a fork. */
  branch: z.string(),
  head: z.string(),
  base: z.string(),
  /** The name that the branch it merges into had at the time. A local one has none. */
  baseBranch: z.string().optional(),
  createdAt: z.string(),
  closedAt: z.string().optional(),
  mergeCommit: z.string().optional(),
});

export type Pull = z.output<typeof pull>;

const merge = z.object({
  by: z.object({ login: z.string(), id: z.int().optional(), isPerson: z.boolean() }).optional(),
  /** Its commits were pushed to the branch; nobody pressed the button. */
  pushed: z.boolean(),
  /** Why else the forge's word for it cannot be taken. */
  flaw: z.string().optional(),
  /** The forge does not tell bots from people, so only the policy's list can. */
  mayBeBot: z.boolean().optional(),
});
export type Merge = z.output<typeof merge>;

/** What the forge said about a merged pull request that touches the rules. */
export const ruleMerge = z.object({
  pull: pull.pick({ number: true, head: true, base: true, closedAt: true }),
  merge,
});
export type RuleMerge = z.output<typeof ruleMerge>;

export interface PullText {
  title: string;
  body: string;
}

export type MergeMethod = "merge" | "squash" | "rebase";

export const UPGRADE_BRANCH = "wikiskill/upgrade";

/** Its one pull request proposes all the imported skills. */
export const ADOPTION_BRANCH = "wikiskill/adopt";

export function proposalBranch(purpose: Purpose, skill: string): string {
  return `wikiskill/${purpose === "revert" ? "revert" : "skill"}/${skill}`;
}

export function skillOfBranch(branch: string): string | undefined {
  return /^wikiskill\/(?:skill|revert)\/([a-z0-9]+(?:-[a-z0-9]+)*)$/.exec(branch)?.[1];
}

/** Why an installed skill may be trusted. It is kept beside the skill. */
export const proof = z.object({
  skill: z.string(),
  tree: z.string(),
  venue,
  /** Absent when the machine trusts the branch instead. */
  merge: z
    .object({
      pull: z.int(),
      by: z.string(),
      at: z.string(),
      commit: z.string().optional(),
      /** The skill's tree before the merge. Going back to it is a revert. */
      before: z.string().optional(),
    })
    .optional(),
});

export type Proof = z.output<typeof proof>;

export type Verdict = { kind: "proven"; proof: Proof } | { kind: "refuted" | "unknown"; reason: string };

export const localPulls = z.object({
  pulls: z.array(pull.extend({ mergedBy: z.string().optional() })).default([]),
});

/** The pull requests that a repository's topics vouch for. */
export function vouchedIn(topics: readonly string[]): number[] {
  return topics.flatMap((topic) => /^wikiskill-approve-(\d+)$/.exec(topic)?.[1] ?? []).map(Number);
}
