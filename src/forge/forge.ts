import type { Policy } from "../model/policy.ts";
import type { Merge, MergeMethod, Pull, PullText } from "../model/pulls.ts";

/** Pull requests: all that proposing and proving a skill need. test/approval/forge-contract.js holds each implementation to it. */
export interface Forge {
  /** Open and finished ones, newest first, into whichever branch. */
  list(): Promise<Pull[]>;
  /** Who merged it, and how. Throws `not-known-yet` while the forge cannot tell. */
  mergeOf(pull: Pull): Promise<Merge>;
  /** Returns the branch's open pull request if it has one already. */
  open(branch: string, text: PullText): Promise<Pull>;
  edit(pull: Pull, text: PullText): Promise<void>;
  close(pull: Pull, body?: string): Promise<void>;
  /** Refuses if the branch has moved on from `pull.head`. */
  merge(pull: Pull, method?: MergeMethod): Promise<void>;
}

/** A forge on a server that a team shares. An answer is undefined where the token may not see it. */
export interface TeamForge extends Forge {
  /** Since when the base branch has had its present name, if the forge knows. */
  baseNamedSince(): Promise<string | undefined>;
  /** The pull requests that a maintainer or an administrator has vouched for, by a mark that no mere writer can set. */
  vouchedFor(): Promise<number[]>;
  /** Puts a pull request among those that wait for these people. */
  requestReview(pull: Pull, reviewers: Policy["reviewers"]): Promise<void>;
  isPublic(): Promise<boolean | undefined>;
  currentUser(): Promise<{ login: string; id: number } | undefined>;
  /** Throws unless the token can read all that a proof needs. */
  checkProofAccess(): Promise<void>;
  protectionOf(branch: string): Promise<Protection | undefined>;
  mayBotOpenPulls(): Promise<boolean | undefined>;
  /** How the policy is to name these people. */
  reviewerEntries(logins: readonly string[]): Promise<Policy["reviewers"]>;
  /** Applies the branch rules, if the forge lets this token do so. */
  protect?(rules: object): Promise<boolean>;
  /** The logins behind a policy's entries, as far as they can be found. */
  loginsOf(reviewers: Policy["reviewers"]): Promise<string[]>;
  /** What makes a proof weaker here than it could be, each with its remedy. */
  weaknesses(policy: Policy): Promise<{ detail: string; fix: string }[]>;
  workflowHealth(): Promise<WorkflowHealth | undefined>;
}

export interface Protection {
  needsPullRequest: boolean;
  /** Records are exempt from that. */
  letsRecordsThrough?: boolean;
  forbidsRewrites: boolean;
  /** Other rules that would refuse every record, by the forge's names for them. */
  obstacles: string[];
}

export interface WorkflowHealth {
  state: string;
  lastRun?: { conclusion: string; url: string };
}

export interface ConnectOptions {
  /** The branch that pull requests merge into. */
  base: string;
  token?: string;
  timeoutSeconds: number;
  /** The longest rate limit worth waiting out. */
  patienceSeconds: number;
  signal?: AbortSignal;
}

/** A repository on a forge, and what can be said of it without asking the server. */
export interface ForgeSite {
  name: "GitHub" | "Gitea";
  workflowPath: string;
  /** Where an administrator lets the Action open pull requests. Absent where the bot is an account. */
  botSetting?: string;
  /** What a person has to do once the repository is set up. */
  setupSteps(policy: Policy): string[];
  /** What is left to do after a purge has rewritten the branches. */
  afterPurge: string;
  /** One branch can take records and still guard the rest. */
  protectsByPath: boolean;
  pullUrl(pull: number): string;
  fileUrl(branch: string, path: string): string;
  /** The files that run the bot, by path. */
  workflowFiles(skillsBranch: string, policy: Policy): Map<string, string>;
  /** The files that tell the forge who reviews, by path. */
  reviewerFiles(policy: Policy): Map<string, string>;
  /** The branch rules that let records through and guard the rest, in the form that the forge takes. */
  protections(skillsBranch: string, policy: Policy, reviewerLogins: readonly string[]): object[];
  findToken(env: NodeJS.ProcessEnv): Promise<string | undefined>;
  connect(options: ConnectOptions): Promise<TeamForge>;
}
