import * as z from "zod";
import { choice } from "./fields.ts";
import { timestamp } from "./ids.ts";
import { ruleMerge } from "./pulls.ts";

export const branchName = z
  .string()
  .regex(/^(?!wikiskill(\/|$))\w[\w.-]*(\/\w[\w.-]*)*$/, "is not a usable branch name");

export const ACTIONS_BOT = "github-actions[bot]";
/** Opens the proposals where there is no forge. */
export const LOCAL_BOT = "wikiskill";
/** As the policy's `runner`: the team runs `wikiskill bot` by itself, and has no workflow. */
export const NO_RUNNER = "none";

const threshold = z.int().min(1);

/** Unknown keys pass, so that a policy written for a newer WikiSkill still opens. */
export const policy = z.object({
  /** Logins or numeric user ids. On GitHub, empty means anyone who is a person. */
  reviewers: z.array(z.union([z.string().trim(), z.int()])).default([]),
  /** The account that opens proposals. */
  bot: z.string().default(ACTIONS_BOT),
  compiler: choice("action", "machines").default("action"),
  knowledgeBranch: branchName.optional(),
  /** The Action runs this often, instead of at every push of a record. `upgrade` writes it into the workflow. */
  compileEveryHours: z.int().min(1).max(24).optional(),
  /** The label of the runner, if not `ubuntu-latest`. `upgrade` writes it into the workflows. */
  runner: z
    .string()
    .trim()
    .regex(/^\w[\w.-]{0,99}$/, "is not the label of a runner")
    .optional(),
  autoPropose: z.boolean().default(true),
  maxOpenProposals: threshold.default(3),
  gate: z
    .object({
      lessons: threshold.default(20),
      patterns: threshold.default(3),
      evidence: threshold.default(5),
    })
    .prefault({}),
  lifecycle: z
    .object({
      staleDays: threshold.default(14),
      archiveDays: threshold.default(30),
      checkEveryDays: threshold.default(7),
      autoArchive: z.boolean().default(true),
    })
    .prefault({}),
  requireEvaluation: z.boolean().default(false),
  /** A verdict that was reached on any other model is void. */
  evaluationModel: z.string().trim().min(1).max(200).default("deepseek-v4-flash"),
});

export type Policy = z.output<typeof policy>;
export type Thresholds = Policy["gate"];

/** The files under .github/wikiskill/ at one commit: their text, and the tree of each case. */
const ruleFiles = z.object({
  policy: z.string(),
  rubric: z.string(),
  purged: z.string(),
  cases: z.record(z.string(), z.string()).default({}),
});

/** The rules as first committed, and each later change that a reviewer approved. */
export const trust = z.object({
  founding: ruleFiles,
  /** Every change up to this commit has been accounted for. */
  checkedUpTo: z.string().optional(),
  /** When the forge last listed its pull requests, and those whose diff was found to leave the rules alone. */
  listedAt: z.string().optional(),
  harmless: z.array(z.int()).default([]),
  /** The merged pull requests that touch the rules, approved or not, so that the forge is asked about each only once. */
  ruleMerges: z.array(ruleMerge).default([]),
  changes: z.array(
    z.object({
      at: timestamp,
      by: z.string(),
      pull: z.int().optional(),
      commits: z.array(z.string()),
      before: ruleFiles,
      after: ruleFiles,
    }),
  ),
});

export type RuleFiles = z.output<typeof ruleFiles>;
export type Trust = z.output<typeof trust>;

/** The rules in force. */
export interface Rules {
  policy: Policy;
  rubric: string;
  purged: ReadonlySet<string>;
  cases: Record<string, string>;
}
