import type { TeamForge } from "../../forge/forge.ts";
import { discoverApiUrl } from "../../forge/github/address.ts";
import { mergeBase } from "../../git/history.ts";
import { pointHead, readRef, remoteRef } from "../../git/refs.ts";
import { defaultBranch, fetchBranches, peekBranch, untilPushed } from "../../git/transport.ts";
import { NO_EMAIL } from "../../git/user.ts";
import { invalidInput, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { type Policy, policy as policySchema } from "../../model/policy.ts";
import { absoluteRemote, repositoryName, withoutCredentials } from "../../model/remote.ts";
import { preferences } from "../../model/settings.ts";
import { count } from "../../model/text.ts";
import { REFS } from "../../store/records/branches.ts";
import { keepSharedLocal } from "../../store/sync/exchange.ts";
import { NO_TOKEN, type Team, teamOf } from "../approval/connection.ts";
import { foundingTrust } from "../approval/trust.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { setUpRepository } from "./set-up.ts";
import { type Synced, sync } from "./sync.ts";

export interface InitRequest {
  remote?: string;
  apiUrl?: string;
  /** Put records on a branch of their own, so that the default branch can be protected. */
  protected?: boolean;
  allowPublic?: boolean;
  reviewers?: string[];
  compileEveryHours?: number;
}

export interface Initialised extends Partial<Omit<Synced, "ok" | "warnings">> {
  ok: boolean;
  repo: string;
  remote?: string;
  /** It set the repository up, rather than joining one. */
  created: boolean;
  /** What is shared, and under which name. */
  notice: string;
  /** What a person still has to do. */
  steps: string[];
  rulesets?: object[];
  warnings: string[];
}

const KNOWLEDGE_BRANCH = "knowledge";

/** Creates the store and, given a remote, joins it, setting it up first if it is empty. */
export async function init(machine: Machine, request: InitRequest): Promise<Initialised> {
  const { store } = machine;
  await store.create();
  const url = request.remote ? absoluteRemote(request.remote) : machine.settings().remote;
  if (!url) {
    if (request.protected) throw invalidInput("--protected sets up a repository, so it needs --remote.");
    const notice = "Nothing leaves this machine. To share with a team, run `wikiskill init --remote URL`.";
    return { ok: true, repo: store.repo.dir, created: false, notice, steps: [], warnings: [] };
  }

  const { team, created } = await machine.state.withLock("sync", () => join(machine, url, request));
  const synced = await sync(machine);
  const { policy } = await machine.knowledge.rules();
  const { name, email } = await machine.identity.author();
  const kept = (await machine.knowledge.read()).catalog.statistics.totals.local;
  const rulesets =
    policy.knowledgeBranch && request.protected
      ? team.site?.protections(team.skillsBranch, policy.knowledgeBranch)
      : undefined;
  return {
    ...synced,
    repo: store.repo.dir,
    remote: withoutCredentials(url),
    created,
    notice:
      `From now on each lesson recorded here is shared with everyone who can read this repository, as ${name} <${email}>, ` +
      "with its time, host, model, session id and a hash of its project; so are drafts and counts of skill use. " +
      "To keep a project's lessons here, run `wikiskill config project local` in it." +
      (kept > 0
        ? ` Until \`wikiskill share\`, this machine keeps ${count(kept, "earlier record")} to itself.`
        : ""),
    steps: [
      ...(created && team.site ? [...team.site.setupSteps, reviewersStep(policy)] : []),
      ...(rulesets ? ["Import each ruleset below under Settings > Rules > Rulesets."] : []),
    ],
    rulesets,
    warnings: [
      ...(request.protected && !policy.knowledgeBranch
        ? ["It has one branch already. To split it, set knowledgeBranch in its policy."]
        : []),
      ...(email === NO_EMAIL
        ? ["git does not know you. To be credited, set user.name and user.email with `git config --global`."]
        : []),
      ...(await accessWarnings(team)),
      ...synced.warnings,
    ],
  };
}

async function join(
  machine: Machine,
  url: string,
  request: InitRequest,
): Promise<{ team: Team; created: boolean }> {
  const { store } = machine;
  const settings = machine.settings();
  const apiUrl =
    validate(preferences.shape.apiUrl, request.apiUrl, "--api-url") ??
    settings.apiUrl ??
    (await discoverApiUrl(url));
  machine.progress("Contacting the repository");
  const skillsBranch = await defaultBranch(store.repo, {
    url,
    timeoutSeconds: settings.networkTimeoutSeconds,
  });
  const team = await teamOf(machine, { ...settings, remote: url, apiUrl, skillsBranch });
  const isNew = settings.remote === undefined || repositoryName(settings.remote) !== repositoryName(url);
  if (isNew && !request.allowPublic) await refusePublic(machine, team);
  if (isNew && settings.remote) await refuseOtherTeam(machine, team, settings.remote);

  let created = false;
  await untilPushed(store.repo, async () => {
    await fetchBranches(store.repo, team.remote);
    const tip = await readRef(store.repo, remoteRef(skillsBranch));
    if (tip && (await foundingTrust(store.repo, tip))) return true;
    created = await setUpRepository(machine, team, tip, await firstPolicy(team, request));
    return created;
  });
  if (
    !settings.remote &&
    (await machine.state.sync.read()).meantFor.some((name) => name !== repositoryName(url))
  ) {
    await machine.store.committer.commit();
    await keepSharedLocal(store.repo, await machine.identity.author());
  }
  await machine.state.settings.update(() => ({ remote: url, apiUrl, skillsBranch }));
  await pointHead(store.repo, REFS.shared);
  return { team, created };
}

async function refusePublic(
  machine: Needs<"options">,
  { site, forge, remote, skillsBranch }: Team,
): Promise<void> {
  if (!site) return;
  // What a token may not see, and nobody without one may see either, is private.
  const asStranger = (): Promise<TeamForge> =>
    site.connect({
      base: skillsBranch,
      timeoutSeconds: remote.timeoutSeconds,
      patienceSeconds: 0,
      signal: machine.options.signal,
    });
  const isOpen = (await forge?.isPublic()) ?? (await (await asStranger()).isPublic());
  if (!isOpen) return;
  throw new WikiSkillError(
    "refused",
    `${withoutCredentials(remote.url)} is public, so anyone could read every lesson. Make it private, or pass --allow-public.`,
  );
}

/** One team's records must never be pushed to another. A repository that only moved still has their history. */
async function refuseOtherTeam(
  machine: Needs<"settings" | "repo">,
  team: Team,
  joined: string,
): Promise<void> {
  const { repo } = machine;
  const ours = await readRef(repo, remoteRef(machine.settings().skillsBranch));
  const theirs = await peekBranch(repo, team.remote, team.skillsBranch);
  if (ours && theirs && (await mergeBase(repo, ours, theirs))) return;
  throw new WikiSkillError(
    "refused",
    `This store belongs to ${withoutCredentials(joined)}. For a second team, set WIKISKILL_HOME to another folder.`,
  );
}

async function firstPolicy({ site, forge }: Team, request: InitRequest): Promise<Policy> {
  const user = await forge?.currentUser();
  const reviewers = [...new Set([...(user ? [user.login] : []), ...(request.reviewers ?? [])])];
  return validate(policySchema, {
    reviewers,
    compileEveryHours: request.compileEveryHours,
    compiler: site ? "action" : "machines",
    knowledgeBranch: request.protected ? KNOWLEDGE_BRANCH : undefined,
  });
}

function reviewersStep({ reviewers }: Policy): string {
  return reviewers.length > 0
    ? `Only ${reviewers.join(", ")} can publish a skill. Add reviewers to .github/wikiskill/policy.json by pull request.`
    : "No token named you, so any person with write access can publish a skill. List reviewers in .github/wikiskill/policy.json by pull request.";
}

async function accessWarnings({ site, forge, trustsBranch }: Team): Promise<string[]> {
  if (!site)
    return [
      "This remote is not known to be on GitHub, so each machine approves its own skills with `wikiskill review`.",
    ];
  if (trustsBranch) return [];
  const problem = forge ? await forge.checkProofAccess().catch(messageOf) : `${NO_TOKEN}.`;
  return problem ? [`Lessons will sync, but no skill can be installed: ${problem}`] : [];
}
