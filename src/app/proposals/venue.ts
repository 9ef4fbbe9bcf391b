import { PATHS } from "../../model/layout.ts";
import type { VenueName } from "../../model/ledger.ts";
import type { Policy, Trust } from "../../model/policy.ts";
import { type Pull, type PullRequests, skillOfBranch } from "../../model/pulls.ts";
import { sameLogin } from "../../skills/approval.ts";
import { rulesAt } from "../../skills/rules.ts";
import type { Repo } from "../../store/git.ts";
import { LOCAL_BOT, LocalPulls } from "../../store/local-pulls.ts";
import { moveRef, REFS, readRef, remoteRef } from "../../store/refs.ts";
import { fetchPullHead, push, type Remote } from "../../store/transport.ts";
import type { Machine } from "../machine.ts";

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

export function proposalsAmong(pulls: readonly Pull[], venue: Venue): Proposal[] {
  return pulls.flatMap((pull) => {
    const skill = skillOfBranch(pull.branch);
    return skill && sameLogin(pull.author, venue.policyAt(pull.closedAt).bot) ? [{ ...pull, skill }] : [];
  });
}
