import { addressOf, type GitHubAddress } from "../../forge/github/address.ts";
import type { Client } from "../../forge/github/client.ts";
import { GitHubPulls } from "../../forge/github/pulls.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { fetchBranches, type Remote } from "../../git/transport.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { withoutCredentials } from "../../model/remote.ts";
import type { Settings } from "../../model/settings.ts";
import { policyProblem, withApproval } from "../../rules/approval/rules-in-force.ts";
import { findToken } from "../../system/environment.ts";
import type { Machine } from "../machine/machine.ts";
import { foundingTrust, ruleFilesAt, type TrustCheck, updateTrust } from "./trust.ts";
import { gitHubVenue, type Venue } from "./venue.ts";

export const NO_TOKEN =
  "there is no GitHub token. Set WIKISKILL_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN, or run `gh auth login`; read access is enough";

export const NO_WRITE_TOKEN = `Cannot open a pull request: ${NO_TOKEN.replace(/; read.*/, "")}.`;

/** How to reach the repository that a machine has joined. */
export interface Team {
  remote: Remote;
  skillsBranch: string;
  address?: GitHubAddress;
  /** Present on GitHub, with a token. */
  github?: { client: Client; pulls: GitHubPulls };
  /** It has no way to check merges, and has opted into believing the branch. */
  trustsBranch: boolean;
}

/** The repository as it was just fetched. */
export interface FetchedTeam extends Team, TrustCheck {
  tip: string;
}

type Membership = Pick<
  Settings,
  "remote" | "apiUrl" | "skillsBranch" | "networkTimeoutSeconds" | "trustProtectedBranch"
>;

export function isOnGitHub({ remote, apiUrl }: Membership): boolean {
  return remote !== undefined && addressOf(remote, apiUrl) !== undefined;
}

/** Octokit is loaded only here, so a machine with no GitHub never pays for it. */
export async function clientFor(
  machine: Machine,
  address: GitHubAddress,
  timeoutSeconds: number,
  token?: string,
): Promise<Client> {
  const { connect } = await import("../../forge/github/octokit.ts");
  return connect(address, { token, timeoutSeconds, patienceSeconds: 0, signal: machine.options.signal });
}

export async function teamOf(machine: Machine, membership?: Membership): Promise<Team> {
  const {
    remote: url,
    apiUrl,
    skillsBranch,
    networkTimeoutSeconds: timeoutSeconds,
    trustProtectedBranch,
  } = membership ?? (await machine.settings());
  if (!url)
    throw new WikiSkillError(
      "not-joined",
      "This machine has joined no repository. Run `wikiskill init --remote URL`.",
    );
  const address = addressOf(url, apiUrl);
  const token = address && (await findToken(machine.options.env, address.host));
  const client = address && token ? await clientFor(machine, address, timeoutSeconds, token) : undefined;
  return {
    remote: { url, timeoutSeconds, onProgress: (text) => machine.progress(text) },
    skillsBranch,
    address,
    github: client && { client, pulls: new GitHubPulls(client, skillsBranch) },
    trustsBranch: trustProtectedBranch && !client,
  };
}

/** Fetches the repository and works out which of its rules are in force. */
export async function fetchTeam(machine: Machine, team: Team): Promise<FetchedTeam> {
  const { repo } = machine.store;
  const { remote, skillsBranch, github } = team;
  machine.progress("Fetching");
  await fetchBranches(repo, remote);
  const tip = await readRef(repo, remoteRef(skillsBranch));
  const known =
    (await machine.store.trust.read()).trust ?? (tip ? await foundingTrust(repo, tip) : undefined);
  if (!tip || !known) {
    const lack = tip ? `no ${PATHS.policy}` : `no branch ${skillsBranch}`;
    throw new WikiSkillError(
      "not-joined",
      `${withoutCredentials(remote.url)} has ${lack}. Run \`wikiskill init --remote\` on it again.`,
    );
  }

  let check = await updateTrust(repo, tip, known, github && { pulls: github.pulls, remote });
  if (team.trustsBranch && check.unapproved.length > 0) {
    const files = await ruleFilesAt(repo, tip);
    const trust = withApproval(check.trust, files, "the protected branch", new Date().toISOString());
    if (!policyProblem(files.policy)) check = { ...check, trust, unapproved: [] };
  }
  await machine.store.trust.update(() => ({ trust: check.trust }));
  return { ...team, ...check, tip };
}

/** Undefined without GitHub or without a token. */
export function venueOf(machine: Machine, team: FetchedTeam): Venue | undefined {
  const { address, github } = team;
  if (!address || !github) return undefined;
  const webUrl = `https://${address.host}/${address.owner}/${address.repo}`;
  return gitHubVenue({ ...team, repo: machine.store.repo, pulls: github.pulls, webUrl });
}

export function unapprovedWarning({ unapproved, unknown, address, github }: FetchedTeam): string | undefined {
  if (unapproved.length === 0) return undefined;
  const changes = `A change to the rules is not in force (${unapproved.join("; ")})`;
  if (!address) return `${changes}. Approve it with \`wikiskill review\`.`;
  if (unknown || !github) return `${changes}, since it cannot be checked: ${unknown ?? NO_TOKEN}`;
  return `${changes}: no reviewer merged it. Revert it, then make it again as a pull request.`;
}
