import type { Forge, ForgeSite } from "../../forge/forge.ts";
import { LocalForge } from "../../forge/local/local-forge.ts";
import { mergeBase } from "../../git/history.ts";
import { differences, lookUp } from "../../git/objects.ts";
import { moveRef, readRef, remoteRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { fetchPullHead, push } from "../../git/transport.ts";
import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { skillName } from "../../model/fields.ts";
import { PATHS, skillFolder } from "../../model/layout.ts";
import type { VenueName } from "../../model/ledger.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Policy, Trust } from "../../model/policy.ts";
import { LOCAL_BOT } from "../../model/policy.ts";
import { ADOPTION_BRANCH, type Pull, skillOfBranch } from "../../model/pulls.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { REFS } from "../../store/records/branches.ts";
import type { Needs } from "../machine/machine.ts";
import type { Server } from "./branch-pulls.ts";

/** Where skills are proposed and approved: on the team's forge, or on this machine. The rules are the same for both. */
export interface Venue {
  name: VenueName;
  repo: Repo;
  /** The skills branch, read before any pull request is listed so that no merge in it can be missing from the list. */
  tip: string;
  forge: Forge;
  /** The pull requests into the skills branch, newest first. */
  listPulls(): Promise<Pull[]>;
  /** The policy in force at a time, or now. */
  policyAt(time?: string): Policy;
  branchTip(branch: string): Promise<string | undefined>;
  /** False if the branch is no longer at `from`. */
  moveBranch(branch: string, to: string, from: string | undefined): Promise<boolean>;
  /** Deletes a finished pull request's branch, if it is still at `head` and its commits are kept elsewhere. */
  retireBranch(branch: string, head: string): Promise<boolean>;
  fetchHead(pull: PullEnds): Promise<void>;
  /** Asks the policy's reviewers, if it names any. */
  askReviewers(pull: Pull): Promise<void>;
  linkTo(label: string, path: string): string;
}

/** A pull request that the bot opened for a skill. */
export interface Proposal extends Pull {
  skill: string;
}

export type PullEnds = Pick<Pull, "number" | "head" | "base">;

export function teamVenue(
  server: Server,
  site: ForgeSite,
  trust: Trust,
  listPulls: Venue["listPulls"],
): Venue {
  const { repo, remote, forge, skillsBranch, tip } = server;
  const knowledgeBranch = rulesAt(trust).policy.knowledgeBranch ?? skillsBranch;
  return {
    name: VENUE.team,
    repo,
    tip,
    forge,
    listPulls,
    policyAt: (time) => rulesAt(trust, time).policy,
    branchTip: (branch) => readRef(repo, remoteRef(branch)),
    moveBranch: (branch, to, from) => push(repo, remote, to, branch, from ?? ""),
    retireBranch: (branch, head) => push(repo, remote, "", branch, head),
    fetchHead: (pull) => fetchPullHead(repo, remote, pull),
    async askReviewers(pull) {
      const { reviewers } = rulesAt(trust).policy;
      if (reviewers.length > 0) await forge.requestReview(pull, reviewers);
    },
    linkTo(label, path) {
      const branch = path.startsWith(PATHS.knowledge) ? knowledgeBranch : skillsBranch;
      return `[${label}](${site.fileUrl(branch, path)})`;
    },
  };
}

export async function localVenue(
  machine: Needs<"identity" | "knowledge" | "repo" | "state">,
): Promise<Venue> {
  const { repo } = machine;
  const policy = { ...(await machine.knowledge.rules()).policy, bot: LOCAL_BOT, reviewers: [] };
  const forge = new LocalForge(repo, REFS.local, machine.state.localPulls, await machine.identity.author());
  return {
    name: VENUE.local,
    repo,
    tip: (await readRef(repo, REFS.local)) ?? REFS.local,
    forge,
    listPulls: () => forge.list(),
    policyAt: () => policy,
    branchTip: (branch) => readRef(repo, `refs/heads/${branch}`),
    moveBranch: (branch, to, from) => moveRef(repo, `refs/heads/${branch}`, to, from),
    retireBranch: async () => false,
    fetchHead: async () => {},
    askReviewers: async () => {},
    linkTo: (label) => label,
  };
}

export async function listProposals(venue: Venue): Promise<Proposal[]> {
  return proposalsAmong(await venue.listPulls(), venue);
}

/** An adoption is one proposal for each skill that its diff adds. */
export async function proposalsAmong(pulls: readonly Pull[], venue: Venue): Promise<Proposal[]> {
  const proposals: Proposal[] = [];
  for (const pull of pulls.filter(({ author, closedAt }) =>
    sameLogin(author, venue.policyAt(closedAt).bot),
  )) {
    const skills =
      pull.branch === ADOPTION_BRANCH ? await skillsChangedBy(venue, pull) : [skillOfBranch(pull.branch)];
    for (const skill of distinct(skills)) proposals.push({ ...pull, skill });
  }
  return proposals;
}

async function skillsChangedBy(venue: Venue, pull: Pull): Promise<(string | undefined)[]> {
  const changed = await differences(venue.repo, await startOf(venue, pull), pull.head, [PATHS.skills]);
  return changed.map(({ after }) => skillName.safeParse(after?.path.split("/")[1]).data);
}

/** The commit that a pull request's diff starts from. */
export async function startOf(
  venue: Pick<Venue, "repo" | "fetchHead">,
  pull: PullEnds,
): Promise<string | undefined> {
  await venue.fetchHead(pull);
  const [head] = await lookUp(venue.repo, [pull.head]);
  if (!head)
    throw new WikiSkillError(
      "not-known-yet",
      `The commits of pull request ${pull.number} cannot be fetched.`,
    );
  // After history was rewritten the base may be gone, but the head still holds what it was built on.
  return (
    (await mergeBase(venue.repo, pull.base, pull.head)) ??
    (await lookUp(venue.repo, [`${pull.head}^`]))[0]?.oid
  );
}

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
