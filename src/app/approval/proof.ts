import { skillFolder } from "../../model/layout.ts";
import type { Pull } from "../../model/pulls.ts";
import { type Proof, proposalBranch, type Verdict } from "../../model/pulls.ts";
import { compareText } from "../../model/text.ts";
import { objectionTo } from "../../rules/approval/reviewers.ts";
import { pullName } from "../../rules/skills/history.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { leftUnchanged } from "./branch-pulls.ts";
import { isReverted, revertOnForge } from "./reverts.ts";
import type { Proposal, Span, Venue } from "./venue.ts";
import { spanOf, startOf } from "./venue.ts";

/** Whether a merged proposal approved the tree at its head. */
export async function judgeMerge(venue: Venue, proposal: Proposal, { before, tree }: Span): Promise<Verdict> {
  const merge = await venue.forge.mergeOf(proposal);
  const objection = objectionTo(merge, venue.policyAt(proposal.closedAt));
  if (objection) return { kind: "refuted", reason: objection };
  // Every branch carries the files of its base. Only what the diff showed was approved.
  if (!tree || tree === before) return { kind: "refuted", reason: "it did not change the skill" };
  if (
    await leftUnchanged(venue.repo, await startOf(venue, proposal), proposal.mergeCommit, [
      skillFolder(proposal.skill),
    ])
  )
    return { kind: "refuted", reason: "the commit that is named as its merge did not take its changes" };
  const { skill, number: pull, closedAt: at = "", mergeCommit: commit } = proposal;
  return {
    kind: "proven",
    proof: { skill, tree, venue: venue.name, merge: { pull, by: merge.by?.login ?? "", at, commit, before } },
  };
}

/** Which version of a skill a machine should hold. */
export interface Approval {
  /** The newest approved version that has not been taken back. */
  proof?: Proof;
  /** Why that is not the version on the branch. */
  objection?: string;
}

/** Goes through a skill's merged proposals, newest first. Throws if the answer cannot be known now. */
export async function approvalOf(
  venue: Venue,
  pulls: readonly Pull[],
  proposals: readonly Proposal[],
  onBranch: { skill: string; tree: string },
  skillLedger: SkillLedger,
): Promise<Approval> {
  const { skill } = onBranch;
  const merged = proposals
    .filter(
      (proposal) =>
        proposal.state === "merged" &&
        proposal.skill === skill &&
        proposal.branch !== proposalBranch("revert", skill),
    )
    .sort((a, b) => compareText(b.closedAt ?? "", a.closedAt ?? "") || b.number - a.number);
  const unreviewed = "no reviewer has merged a proposal of the bot with these files";
  let objection: string | undefined;
  for (const proposal of merged) {
    const span = await spanOf(venue, proposal);
    const verdict = await judgeMerge(venue, proposal, span);
    if (verdict.kind === "proven" && !(await isTakenBack(venue, pulls, verdict.proof, skillLedger)))
      return {
        proof: verdict.proof,
        objection: span.tree === onBranch.tree ? undefined : (objection ?? unreviewed),
      };
    if (span.tree !== onBranch.tree) continue;
    const name = pullName({ venue: venue.name, pull: proposal.number });
    objection ??=
      verdict.kind === "proven" ? `${name} was reverted` : `${name} does not count: ${verdict.reason}`;
  }
  return { objection: objection ?? unreviewed };
}

async function isTakenBack(
  venue: Venue,
  pulls: readonly Pull[],
  proof: Proof,
  skillLedger: SkillLedger,
): Promise<boolean> {
  if (await isReverted(venue.repo, venue.tip, proof, skillLedger)) return true;
  return (
    proof.merge !== undefined &&
    (await revertOnForge(venue, pulls, { ...proof, ...proof.merge })) !== undefined
  );
}
