import { LOCAL_BOT, LocalPulls } from "../../forge/local/local-forge.ts";
import { mergeBase } from "../../git/history.ts";
import { differences, lookUp } from "../../git/objects.ts";
import { moveRef, REFS, readRef, remoteRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { fetchPullHead, push, type Remote } from "../../git/transport.ts";
import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { skillName } from "../../model/fields.ts";
import { PATHS } from "../../model/layout.ts";
import type { VenueName } from "../../model/ledger.ts";
import type { Policy, Trust } from "../../model/policy.ts";
import { ADOPTION_BRANCH, type Pull, type PullRequests, skillOfBranch } from "../../model/pulls.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import type { Machine } from "../machine/machine.ts";

/** Where skills are proposed and approved: on GitHub, or on this machine. The rules are the same for both. */
export interface Venue {
  name: VenueName;
  repo: Repo;
  /** The skills branch, read before any pull request is listed so that no merge in it can be missing from the list. */
  tip: string;
  pulls: PullRequests;
  /** The policy in force at a time, or now. */
  policyAt(time?: string): Policy;
  branchTip(branch: string): Promise<string | undefined>;
  /** False if the branch is no longer at `from`. */
  moveBranch(branch: string, to: string, from: string | undefined): Promise<boolean>;
  fetchHead(pull: Pull): Promise<void>;
  linkTo(label: string, path: string): string;
}

/** A pull request that the bot opened for a skill. */
export interface Proposal extends Pull {
  skill: string;
}

export interface GitHubSide {
  repo: Repo;
  remote: Remote;
  pulls: PullRequests;
  trust: Trust;
  skillsBranch: string;
  tip: string;
  webUrl: string;
}

export function gitHubVenue({ repo, remote, pulls, trust, skillsBranch, tip, webUrl }: GitHubSide): Venue {
  const knowledgeBranch = rulesAt(trust).policy.knowledgeBranch ?? skillsBranch;
  return {
    name: "github",
    repo,
    tip,
    pulls,
    policyAt: (time) => rulesAt(trust, time).policy,
    branchTip: (branch) => readRef(repo, remoteRef(branch)),
    moveBranch: (branch, to, from) => push(repo, remote, to, branch, from ?? ""),
    fetchHead: (pull) => fetchPullHead(repo, remote, pull),
    linkTo: (label, path) =>
      `[${label}](${webUrl}/blob/${path.startsWith(PATHS.knowledge) ? knowledgeBranch : skillsBranch}/${path})`,
  };
}

export async function localVenue(machine: Machine): Promise<Venue> {
  const { repo } = machine.store;
  const policy = { ...(await machine.rules()).policy, bot: LOCAL_BOT, reviewers: [] };
  return {
    name: "local",
    repo,
    tip: (await readRef(repo, REFS.local)) ?? REFS.local,
    pulls: new LocalPulls(machine.store, await machine.author()),
    policyAt: () => policy,
    branchTip: (branch) => readRef(repo, `refs/heads/${branch}`),
    moveBranch: (branch, to, from) => moveRef(repo, `refs/heads/${branch}`, to, from),
    fetchHead: async () => {},
    linkTo: (label) => label,
  };
}

export async function listProposals(venue: Venue): Promise<Proposal[]> {
  return proposalsAmong(await venue.pulls.list(), venue);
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
  pull: Pull,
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
