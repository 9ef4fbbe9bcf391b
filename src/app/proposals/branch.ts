import { skillFolder } from "../../model/layout.ts";
import type { Purpose } from "../../model/ledger.ts";
import { proposalBranch } from "../../model/pulls.ts";
import type { Author } from "../../store/commits.ts";
import { isAncestor, log, trailerOf } from "../../store/history.ts";
import { lookUp } from "../../store/objects.ts";
import { writeProposalCommit } from "../../store/proposal-commits.ts";
import type { Span } from "./proof.ts";
import type { Proposal, Venue } from "./venue.ts";

// A proposal's branch is one commit whose trailers say what it was built from. Labels and titles hold no state.

export interface BranchState extends Span {
  /** Nobody but the bot has committed to it. */
  isOurs: boolean;
  isOnBase: boolean;
}

export function botAuthor(venue: Venue): Author {
  const name = venue.policyAt().bot;
  return {
    name,
    email: venue.name === "github" ? `${name}@users.noreply.github.com` : "wikiskill@localhost",
  };
}

export function commitProposal(
  venue: Venue,
  { skill, purpose, source }: { skill: string; purpose: Purpose; source: string },
  title: string,
  tree: string | undefined,
): Promise<string> {
  return writeProposalCommit(venue.repo, {
    parents: [venue.tip],
    replace: new Map([[skillFolder(skill), tree ? { tree } : undefined]]),
    message: `${title}\n\nSkill: ${skill}\nSkill-Tree: ${tree ?? "none"}\nPurpose: ${purpose}\nBuilt-From: ${source}\n`,
    author: botAuthor(venue),
  });
}

export async function inspectBranch(venue: Venue, head: string, skill: string): Promise<BranchState> {
  const folder = skillFolder(skill);
  const [commit] = await log(venue.repo, ["-1", head]);
  const [parent] = commit?.parents ?? [];
  const [before, tree] = await lookUp(venue.repo, [`${parent}:${folder}`, `${head}:${folder}`]);
  const isOurs =
    commit?.parents.length === 1 &&
    trailerOf(commit, "Skill-Tree") === (tree?.oid ?? "none") &&
    commit.changes.every(({ path }) => path.startsWith(`${folder}/`));
  return {
    isOurs,
    isOnBase: await isAncestor(venue.repo, parent, venue.tip),
    before: before?.oid,
    tree: tree?.oid,
  };
}

/** What the bot built a proposal from, even if a person has committed on top. */
export async function originOf(
  venue: Venue,
  proposal: Proposal,
): Promise<{ purpose: Purpose; source?: string }> {
  await venue.fetchHead(proposal);
  const [commit] = await log(venue.repo, [
    "-1",
    "--all-match",
    "--grep=^Built-From: ",
    `--grep=^Skill: ${proposal.skill}$`,
    proposal.head,
  ]);
  const isReview = trailerOf(commit, "Purpose") === "review";
  const purpose =
    proposal.branch === proposalBranch("revert", proposal.skill) ? "revert" : isReview ? "review" : "publish";
  return { purpose, source: trailerOf(commit, "Built-From") };
}
