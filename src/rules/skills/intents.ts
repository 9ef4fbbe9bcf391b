import type { Draft, Evaluation, Rollback } from "../../model/ledger.ts";
import { PURPOSE } from "../../model/ledger.ts";
import { ADOPTION_BRANCH, proposalBranch, type Verdict } from "../../model/pulls.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { SkillFile, SkillFolder } from "./files.ts";
import type { Gate } from "./gate.ts";

/** A skill at the tip of the skills branch. */
export interface TipSkill extends SkillFolder {
  tree: string;
  verdict: Verdict["kind"];
  /** The version that machines hold. After an unapproved edit, or a rewrite of history, it is not `tree`. */
  approved?: string;
}

interface Content {
  skill: string;
  /** The draft, request or unreviewed tree that it is built from. */
  source: string;
  files: SkillFile[];
  evaluation?: Evaluation;
}

export interface Publication extends Content {
  purpose: "publish";
  draft: Draft;
  /** Absent for a patched, restored or imported skill, which skips the gate. */
  pattern?: Pattern;
  gate?: Gate;
  /** It is one of the imported skills that share a pull request. */
  together?: boolean;
}

/** It asks to approve what is on the branch already. */
export interface Ratification extends Content {
  purpose: typeof PURPOSE.ratify;
  /** It is an unapproved edit of an approved skill. */
  isEdit: boolean;
}

export interface Removal extends Pick<Content, "skill" | "source"> {
  purpose: "revert";
  request: Rollback;
  /** The earlier version that comes back. */
  restore?: string;
}

/** What competes for a place among the open proposals. */
export type Candidate = Publication | Ratification;

/** A change that should be in an open pull request. */
export type Intent = Candidate | Removal;

export interface Held {
  skill: string;
  reason: string;
}

export function branchOf(intent: Intent): string {
  return intent.purpose === "publish" && intent.together
    ? ADOPTION_BRANCH
    : proposalBranch(intent.purpose, intent.skill);
}

/** An adoption, an update that follows its lesson, and an edit that is already on the branch do not have to wait for a place. */
export function isOutsideLimit(intent: Intent): boolean {
  return intent.purpose === PURPOSE.ratify
    ? intent.isEdit
    : intent.purpose === "revert" || intent.together === true || intent.draft.follows === true;
}
