import { mergeBase } from "../../git/history.ts";
import { pointHead, readRef, remoteRef } from "../../git/refs.ts";
import { defaultBranch, fetchBranches, peekBranch, untilPushed } from "../../git/transport.ts";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { invalidInput, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import type { Policy } from "../../model/policy.ts";
import { ACTIONS_BOT, NO_RUNNER, policy } from "../../model/policy.ts";
import { parseRemote, repositoryName, teamName, withoutCredentials } from "../../model/remote.ts";
import { preferences } from "../../model/settings.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import { REFS } from "../../store/records/branches.ts";
import { keepSharedLocal } from "../../store/sync/exchange.ts";
import type { Team } from "../approval/connection.ts";
import { teamOf } from "../approval/connection.ts";
import { foundingTrust, ruleFilesAt } from "../approval/trust.ts";
import type { Needs } from "../machine/machine.ts";
import { enforceReadOnly } from "../machine/read-only.ts";
import { discoverApi, visibilityOf } from "./discovery.ts";
import { setUpRepository } from "./set-up.ts";

export interface InitRequest {
  remote?: string;
  apiUrl?: string;
  /** Put records on a branch of their own, so that the default branch can be protected. */
  protected?: boolean;
  allowPublic?: boolean;
  /** Fetch, and never push. */
  readOnly?: boolean;
  reviewers?: string[];
  compileEveryHours?: number;
  runner?: string;
  /** The account that `wikiskill bot` runs as. */
  bot?: string;
}

const KNOWLEDGE_BRANCH = "knowledge";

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

export interface Joined {
  team: Team;
  /** It set the repository up. */
  created: boolean;
  /** What could not be found out. */
  doubts: string[];
}

/** Makes a remote this store's team, setting it up first if it is empty. It pushes no record. */
export async function joinTeam(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "store" | "progress">,
  url: string,
  request: InitRequest,
): Promise<Joined> {
  const { repo } = machine;
  const settings = machine.settings();
  const isNew = settings.remote === undefined || teamName(settings.remote) !== teamName(url);
  const hasMoved = isNew && settings.remote !== undefined;
  const readOnly = request.readOnly ?? settings.readOnly;
  machine.progress("Contacting the repository");
  const skillsBranch = await defaultBranch(repo, { url, timeoutSeconds: settings.networkTimeoutSeconds });

  const given =
    validate(preferences.shape.apiUrl, request.apiUrl, "--api-url") ??
    (hasMoved ? undefined : settings.apiUrl);
  const discovered = given ? { apiUrl: given } : await discoverApi(url, machine.options.env);
  // An API that was set by hand is kept only while the server is the same.
  const isSameServer = parseRemote(url).host === parseRemote(settings.remote ?? url).host;
  let apiUrl = discovered.apiUrl ?? (isSameServer ? settings.apiUrl : undefined);
  let team = await teamOf(machine, { ...settings, remote: url, apiUrl, skillsBranch });
  if (request.bot && !team.site)
    throw invalidInput(
      "--bot needs a repository on Gitea or GitHub. If this is one, give its API with --api-url.",
    );
  if (isNew && settings.remote) await refuseOtherTeam(machine, team, settings.remote);
  const doubts = isNew && !request.allowPublic && !readOnly ? await checkPrivacy(team) : [];
  if (discovered.doubt && !apiUrl)
    doubts.push(
      `Cannot tell whether this is a GitHub or Gitea server: ${discovered.doubt}. So no workflow is set up or used. If it is one, run \`wikiskill init --api-url URL\`, then \`wikiskill upgrade\`.`,
    );

  // Without a bot, Gitea is a plain git server, and each machine goes on approving its own skills.
  if (team.site?.name === "Gitea" && !request.bot && !(await namesABot(machine, team))) {
    apiUrl = undefined;
    team = { ...team, site: undefined, forge: undefined, trustsBranch: settings.trustProtectedBranch };
    doubts.push(
      "This is a Gitea. For skills that the whole team gets, make a bot account there, and run `wikiskill init --bot LOGIN`.",
    );
  }

  let created = false;
  await untilPushed(repo, async () => {
    await fetchBranches(repo, team.remote);
    const tip = await readRef(repo, remoteRef(skillsBranch));
    if (tip && (await foundingTrust(repo, tip))) return true;
    if (readOnly)
      throw new WikiSkillError(
        "refused",
        `${withoutCredentials(url)} is not set up yet, and a read-only machine cannot do that.`,
      );
    created = await setUpRepository(machine, team, tip, await firstPolicy(team, request, doubts));
    return created;
  });

  const { meantFor } = await machine.state.sync.read();
  // Version 0.1.0 noted a team by its repository's name.
  if (
    !settings.remote &&
    meantFor.some((name) => name !== teamName(url) && (parseRemote(url).port || name !== repositoryName(url)))
  ) {
    await machine.store.committer.commit();
    await keepSharedLocal(repo, await machine.identity.author(), (ids) =>
      machine.store.kept.add([{ ids, reason: "other-team", projects: [] }]),
    );
  }
  if (!settings.remote)
    await machine.state.sync.update(({ joinedAt = new Date().toISOString() }) => ({ joinedAt }));
  await machine.state.settings.update(() => ({
    remote: url,
    apiUrl,
    skillsBranch,
    readOnly: readOnly || undefined,
  }));
  await enforceReadOnly(machine);
  await pointHead(repo, REFS.shared);
  return { team, created, doubts: distinct(doubts) };
}

async function namesABot({ repo }: Needs<"repo">, { remote, skillsBranch }: Team): Promise<boolean> {
  await fetchBranches(repo, remote);
  const { policy: text } = await ruleFilesAt(repo, await readRef(repo, remoteRef(skillsBranch)));
  const { bot = ACTIONS_BOT } = fieldsOf(jsonOrNothing(text));
  return bot !== ACTIONS_BOT;
}

async function checkPrivacy(team: Team): Promise<string[]> {
  const url = withoutCredentials(team.remote.url);
  const visibility = await visibilityOf(team);
  if (visibility === "public")
    throw new WikiSkillError(
      "refused",
      `${url} is public, so anyone could read every lesson. Make it private, or pass --allow-public.`,
    );
  return visibility === "unknown"
    ? [`Cannot tell whether ${url} is public. Check that it is private before you record or share a lesson.`]
    : [];
}

export async function firstPolicy(
  { site, forge }: Team,
  request: InitRequest,
  doubts: string[],
): Promise<Policy> {
  const user = await forge?.currentUser().catch((error: unknown) => {
    doubts.push(
      `You are not listed as a reviewer, since the API did not say who you are: ${messageOf(error)}`,
    );
    return undefined;
  });
  const { bot } = request;
  const logins = distinct([user?.login, ...(request.reviewers ?? [])]).filter(
    (login) => !bot || !sameLogin(login, bot),
  );
  if (site?.name === "Gitea" && (!forge || logins.length === 0))
    throw new WikiSkillError(
      "no-token",
      "On Gitea a skill needs a named reviewer. Set WIKISKILL_TOKEN to a token of your own, not the bot's, with the scope read:user.",
    );
  return validate(policy, {
    bot,
    reviewers: forge ? await forge.reviewerEntries(logins) : logins,
    compileEveryHours: request.compileEveryHours,
    // GitHub's workflow would open its pull requests under another name than this bot's.
    runner: bot && site?.name === "GitHub" ? NO_RUNNER : request.runner,
    compiler: site ? "action" : "machines",
    knowledgeBranch: request.protected && !site?.protectsByPath ? KNOWLEDGE_BRANCH : undefined,
  });
}
