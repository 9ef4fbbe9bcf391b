import { isAncestor, type LoggedCommit, log } from "../../git/history.ts";
import { lookUp } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { skillFolder } from "../../model/layout.ts";
import { type Proof, proposalBranch, type Verdict } from "../../model/pulls.ts";
import { objectionTo } from "../../rules/approval/reviewers.ts";
import { pullName } from "../../rules/skills/history.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { type Proposal, startOf, type Venue } from "./venue.ts";

/** A skill's tree at the two ends of a pull request's diff. */
export interface Span {
  before?: string;
  tree?: string;
}

export async function spanOf(venue: Venue, proposal: Proposal): Promise<Span> {
  const folder = skillFolder(proposal.skill);
  const start = await startOf(venue, proposal);
  const [before, tree] = await lookUp(venue.repo, [`${start}:${folder}`, `${proposal.head}:${folder}`]);
  return { before: before?.oid, tree: tree?.oid };
}

/** Whether a merged proposal approved the tree at its head. */
export async function judgeMerge(venue: Venue, proposal: Proposal, { before, tree }: Span): Promise<Verdict> {
  const merge = await venue.forge.mergeOf(proposal);
  const objection = objectionTo(merge, venue.policyAt(proposal.closedAt));
  if (objection) return { kind: "refuted", reason: objection };
  // Every branch carries the files of its base. Only what the diff showed was approved.
  if (!tree || tree === before) return { kind: "refuted", reason: "it did not change the skill" };
  const { skill, number: pull, closedAt: at = "", mergeCommit: commit } = proposal;
  return {
    kind: "proven",
    proof: { skill, tree, venue: venue.name, merge: { pull, by: merge.by?.login ?? "", at, commit, before } },
  };
}

/**
 * The first commit after a merge that removed the skill or put back what it was before. A newer
 * version is no revert, so reverting that one brings this proof back into force.
 */
export async function findRevert(
  repo: Repo,
  tip: string,
  skill: string,
  merge: NonNullable<Proof["merge"]>,
): Promise<LoggedCommit | undefined> {
  const folder = skillFolder(skill);
  const range = (await isAncestor(repo, merge.commit, tip))
    ? ["--ancestry-path", `${merge.commit}..${tip}`]
    : [`--since=${merge.at}`, tip];
  const commits = await log(repo, range, [folder]);
  const trees = await lookUp(
    repo,
    commits.map(({ oid }) => `${oid}:${folder}`),
  );
  return commits.find((_, index) => trees[index] === undefined || trees[index].oid === merge.before);
}

/** Needs no network, so a revert takes effect even when GitHub's API does not answer. */
export async function isReverted(
  repo: Repo,
  tip: string,
  { skill, venue, merge }: Proof,
  skillLedger: SkillLedger,
): Promise<boolean> {
  if (!merge) return false;
  return (
    skillLedger.isReverted({ venue, skill, pull: merge.pull }) ||
    (await findRevert(repo, tip, skill, merge)) !== undefined
  );
}

/** Looks, by tree, for the merge that approved a skill. Throws if that cannot be known now. */
export async function prove(
  venue: Venue,
  proposals: readonly Proposal[],
  { skill, tree }: { skill: string; tree: string },
  skillLedger: SkillLedger,
): Promise<Verdict> {
  const objections: string[] = [];
  for (const proposal of proposals) {
    if (
      proposal.state !== "merged" ||
      proposal.skill !== skill ||
      proposal.branch === proposalBranch("revert", skill)
    )
      continue;
    const span = await spanOf(venue, proposal);
    if (span.tree !== tree) continue;
    const verdict = await judgeMerge(venue, proposal, span);
    if (verdict.kind === "proven" && !(await isReverted(venue.repo, venue.tip, verdict.proof, skillLedger)))
      return verdict;
    const name = pullName({ venue: venue.name, pull: proposal.number });
    objections.push(
      verdict.kind === "proven" ? `${name} was reverted` : `${name} does not count: ${verdict.reason}`,
    );
  }
  return {
    kind: "refuted",
    reason: objections[0] ?? "no reviewer has merged a proposal of the bot with these files",
  };
}
