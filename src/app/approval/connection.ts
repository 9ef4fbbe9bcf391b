import type { ForgeSite, TeamForge } from "../../forge/forge.ts";
import { giteaAddressOf, giteaSite } from "../../forge/gitea/site.ts";
import { addressOf } from "../../forge/github/address.ts";
import { gitHubSite } from "../../forge/github/site.ts";
import { isAncestor } from "../../git/history.ts";
import { objectAt } from "../../git/objects.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { defaultBranch, fetchBranches, type Remote } from "../../git/transport.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { Pull } from "../../model/pulls.ts";
import { withoutCredentials } from "../../model/remote.ts";
import type { Settings } from "../../model/settings.ts";
import { policyProblem, withApproval } from "../../rules/approval/rules-in-force.ts";
import type { Needs } from "../machine/machine.ts";
import { newsOfPulls, pullsIntoBranch } from "./branch-pulls.ts";
import { foundingTrust, mayHaveNewRules, ruleFilesAt, type TrustCheck, updateTrust } from "./trust.ts";
import { teamVenue, type Venue } from "./venue.ts";

export const NO_TOKEN =
  "there is no token for the forge. Set WIKISKILL_TOKEN, or on GitHub run `gh auth login`; read access is enough";

export const NO_WRITE_TOKEN = `Cannot open a pull request: ${NO_TOKEN.replace(/; read.*/, "")}.`;

/** How to reach the repository that a machine has joined. */
export interface Team {
  remote: Remote;
  skillsBranch: string;
  /** Absent where the remote is only known to be a git server. */
  site?: ForgeSite;
  /** Present if there is a site, and a token for it. */
  forge?: TeamForge;
  /** It has no way to check merges, and has opted into believing the branch. */
  trustsBranch: boolean;
}

/** The repository as it was just fetched. */
export interface FetchedTeam extends Team, TrustCheck {
  tip: string;
  /** The skills branch has lost the commit that it was last seen at, or a merge that this machine has not seen. */
  wasRewritten: boolean;
  /** The pull requests that are over, if the forge was asked. */
  finishedPulls?: number[];
  /** Asks the forge at most once. */
  listPulls(): Promise<Pull[]>;
}

type Membership = Pick<
  Settings,
  "remote" | "apiUrl" | "skillsBranch" | "networkTimeoutSeconds" | "trustProtectedBranch"
>;

/** The forge that a remote is known to be on. */
export function siteOf({ remote, apiUrl }: Pick<Settings, "remote" | "apiUrl">): ForgeSite | undefined {
  const gitea = remote && giteaAddressOf(remote, apiUrl);
  if (gitea) return giteaSite(gitea);
  const address = remote === undefined ? undefined : addressOf(remote, apiUrl);
  return address && gitHubSite(address);
}

/** Whether a bot opens the team's pull requests. Otherwise each machine opens its own. */
export function hasTeamBot(settings: Settings): boolean {
  return siteOf(settings) !== undefined;
}

export async function teamOf(
  machine: Needs<"options" | "settings" | "progress">,
  membership?: Membership,
): Promise<Team> {
  const {
    remote: url,
    apiUrl,
    skillsBranch,
    networkTimeoutSeconds: timeoutSeconds,
    trustProtectedBranch,
  } = membership ?? machine.settings();
  if (!url)
    throw new WikiSkillError(
      "not-joined",
      "This machine has joined no repository. Run `wikiskill init --remote URL`.",
    );
  const site = siteOf({ remote: url, apiUrl });
  const { env, signal } = machine.options;
  const token = await site?.findToken(env);
  const forge = token
    ? await site?.connect({ base: skillsBranch, token, timeoutSeconds, patienceSeconds: 0, signal })
    : undefined;
  return {
    remote: { url, timeoutSeconds, onProgress: (text) => machine.progress(text) },
    skillsBranch,
    site,
    forge,
    trustsBranch: trustProtectedBranch && !forge,
  };
}

/** Fetches the repository and works out which of its rules are in force. */
export async function fetchTeam(
  machine: Needs<"options" | "settings" | "repo" | "state" | "progress">,
  team: Team,
): Promise<FetchedTeam> {
  const { repo } = machine;
  const { remote, forge } = team;
  const lastSeen = await readRef(repo, remoteRef(team.skillsBranch));
  machine.progress("Fetching");
  await fetchBranches(repo, remote);
  const { skillsBranch } = team;
  const tip = await readRef(repo, remoteRef(skillsBranch));
  const renamed = tip === undefined && (await followRename(machine, team));
  if (renamed) return fetchTeam(machine, renamed);
  const known =
    (await machine.state.trust.read()).trust ?? (tip ? await foundingTrust(repo, tip) : undefined);
  if (!tip || !known) {
    const lack = tip ? `no ${PATHS.policy}` : `no branch ${skillsBranch}`;
    throw new WikiSkillError(
      "not-joined",
      `${withoutCredentials(remote.url)} has ${lack}. Run \`wikiskill init --remote\` on it again.`,
    );
  }

  const server = forge && { repo, remote, forge, skillsBranch, tip };
  let pulls: Promise<Pull[]> | undefined;
  const listPulls = (): Promise<Pull[]> => {
    pulls ??= server ? pullsIntoBranch(server) : Promise.resolve([]);
    return pulls;
  };
  const news =
    server && (await newsOfPulls(server, (await machine.state.sync.read()).settledPulls, listPulls));
  const source =
    server && (news?.hasLostMerge || (await mayHaveNewRules(repo, tip, known)))
      ? { server, pulls: listPulls }
      : undefined;
  let check = await updateTrust(repo, tip, known, source);
  if (team.trustsBranch && check.unapproved.length > 0) {
    const files = await ruleFilesAt(repo, tip);
    const trust = withApproval(check.trust, files, "the protected branch", new Date().toISOString());
    if (!policyProblem(files.policy)) check = { ...check, trust, unapproved: [] };
  }
  await machine.state.trust.update(() => ({ trust: check.trust }));
  const hasLostTip = lastSeen !== undefined && lastSeen !== tip && !(await isAncestor(repo, lastSeen, tip));
  const wasRewritten = hasLostTip || news?.hasLostMerge === true;
  return { ...team, ...check, tip, wasRewritten, finishedPulls: news?.finished, listPulls };
}

/** The team again, if its default branch has another name now. */
async function followRename(
  machine: Needs<"options" | "settings" | "repo" | "state" | "progress">,
  team: Team,
): Promise<Team | undefined> {
  const skillsBranch = await defaultBranch(machine.repo, team.remote);
  const tip = await readRef(machine.repo, remoteRef(skillsBranch));
  if (!tip || !(await objectAt(machine.repo, tip, PATHS.policy))) return undefined;
  await machine.state.settings.update(() => ({ skillsBranch }));
  return teamOf(machine);
}

/** Undefined without a forge or without a token. */
export function venueOf(machine: Needs<"repo">, team: FetchedTeam): Venue | undefined {
  const { site, forge } = team;
  return site && forge && teamVenue({ ...team, repo: machine.repo, forge }, site, team.trust, team.listPulls);
}

/** The venue under rules that the forge has just confirmed, for judging a merge. Throws if they cannot be known. */
export async function confirmedVenue(
  machine: Needs<"repo" | "state">,
  team: FetchedTeam,
  site: ForgeSite,
  forge: TeamForge,
): Promise<Venue> {
  const server = { ...team, repo: machine.repo, forge };
  const { trust, unknown } = await updateTrust(machine.repo, team.tip, team.trust, {
    server,
    pulls: team.listPulls,
  });
  if (unknown) throw new WikiSkillError("github-failed", unknown);
  await machine.state.trust.update(() => ({ trust }));
  return teamVenue(server, site, trust, team.listPulls);
}

export function unapprovedWarning({ unapproved, unknown, site, forge }: FetchedTeam): string | undefined {
  if (unapproved.length === 0) return undefined;
  const changes = `A change to the rules is not in force (${unapproved.join("; ")})`;
  if (!site) return `${changes}. Approve it with \`wikiskill review\`.`;
  if (unknown || !forge) return `${changes}, since it cannot be checked: ${unknown ?? NO_TOKEN}`;
  return `${changes}: no reviewer merged it, or a rewrite of history dropped one that was merged. Revert it, then make it again as a pull request. If no reviewer is left, see "When no reviewer is left" in docs/team-setup.md.`;
}
