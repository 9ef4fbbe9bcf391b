import type { TeamForge } from "../../forge/forge.ts";
import { lastCommitTitled, log } from "../../git/history.ts";
import { objectAt, readTexts } from "../../git/objects.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { PATHS, RECORDS_PATTERN } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { ACTIONS_BOT, NO_RUNNER } from "../../model/policy.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { isNewerVersion, VERSION } from "../../model/version.ts";
import { isReviewer } from "../../rules/approval/reviewers.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { daysAgo } from "../../system/clock.ts";
import type { FetchedTeam } from "../approval/connection.ts";
import { NO_TOKEN, unapprovedWarning } from "../approval/connection.ts";
import { COMPILE_SUBJECT } from "../lessons/compile.ts";
import type { Needs } from "../machine/machine.ts";
import { actionVersionAt } from "../team/upgrade.ts";
import type { Finding } from "./findings.ts";
import { fail, fine, warn } from "./findings.ts";

export async function checkTeam(
  machine: Needs<"settings" | "repo">,
  team: FetchedTeam,
  check: (name: string, examine: () => Promise<Finding>) => Promise<boolean>,
): Promise<void> {
  await check("policy", () => checkPolicy(team));
  const { site, forge } = team;
  if (!site) return;
  const hasAccess = await check("token", () => checkToken(team, forge));
  const { policy } = rulesAt(team.trust);
  const isOwnAccount = !site.botSetting || policy.runner === NO_RUNNER;
  if (isOwnAccount) await check("bot", () => checkBot(machine, team));
  else await check("workflow", () => checkWorkflow(machine, team, hasAccess ? forge : undefined));
  if (!forge || !hasAccess) return;
  if (site.name !== "GitHub") await check("proof", () => checkProof(forge, policy));
  if (!isOwnAccount)
    await check("pull requests", async () => {
      const allowed = await forge.mayBotOpenPulls();
      if (allowed === undefined)
        return warn("Only an administrator's token can see this setting.", `Check ${site.botSetting}.`);
      return allowed
        ? fine("The Action may open them.")
        : fail("The Action may not open them.", `Switch on ${site.botSetting}.`);
    });
  if (!machine.settings().readOnly) await check("protections", () => checkProtections(team, forge));
}

async function checkProof(forge: TeamForge, policy: Policy): Promise<Finding> {
  const weaknesses = await forge.weaknesses(policy);
  return weaknesses.length === 0
    ? fine("Only a listed reviewer's merge counts, and nobody can push a skill.")
    : warn(weaknesses.map(({ detail }) => detail).join("\n"), weaknesses.map(({ fix }) => fix).join(" "));
}

/** Its runs may be anywhere, so only its commits show that it works. */
async function checkBot({ repo }: Needs<"repo">, { tip, trust, remote }: FetchedTeam): Promise<Finding> {
  const { bot, knowledgeBranch } = rulesAt(trust).policy;
  const records = (knowledgeBranch && (await readRef(repo, remoteRef(knowledgeBranch)))) || tip;
  const compiled = await lastCommitTitled(repo, records, COMPILE_SUBJECT);
  const [waiting] = await log(repo, [compiled ? `${compiled.oid}..${records}` : records], [PATHS.raw]);
  const fix = `Run \`wikiskill bot --remote ${withoutCredentials(remote.url)}\` on a schedule, with the token of ${bot}.`;
  if (!compiled) return warn("The bot has not compiled the wiki yet.", fix);
  const ran = `It last compiled the wiki at ${new Date(compiled.time).toISOString()}.`;
  return waiting && waiting.at < daysAgo(2)
    ? fail(`${ran} Records have been waiting for over two days.`, fix)
    : fine(ran);
}

async function checkPolicy(team: FetchedTeam): Promise<Finding> {
  const pending = unapprovedWarning(team);
  const { reviewers: listed, bot } = rulesAt(team.trust).policy;
  const reviewers = (await team.forge?.loginsOf(listed).catch(() => undefined)) ?? listed;
  if (pending) return warn(pending);
  if (!team.site && bot !== ACTIONS_BOT)
    return warn(
      `The team has a bot, ${bot}, but this machine does not know its forge.`,
      "Run `wikiskill init` again.",
    );
  if (!team.site) return fine("With no bot, each machine approves its own skills with `wikiskill review`.");
  if (reviewers.length === 1)
    return warn(
      `${reviewers[0]} is the only reviewer. If they leave, only an administrator can name another.`,
      `List a second one in ${PATHS.policy}, by pull request.`,
    );
  if (reviewers.length === 0 && team.site.name === "Gitea")
    return fail("Nobody can publish a skill.", `Run \`wikiskill init --bot ${bot}\`.`);
  return reviewers.length > 0
    ? fine(`Reviewers: ${reviewers.join(", ")}.`)
    : warn(
        "Any person with write access can publish a skill.",
        `List reviewers in ${PATHS.policy}, by pull request.`,
      );
}

async function checkToken(
  { trustsBranch, trust }: FetchedTeam,
  forge: TeamForge | undefined,
): Promise<Finding> {
  if (trustsBranch)
    return warn(
      "With no token, this machine installs whatever the skills branch holds.",
      "Give it a token, unless that branch is protected.",
    );
  if (!forge) return fail("No skill can be installed.", `Because ${NO_TOKEN}.`);
  await forge.checkProofAccess();
  const user = await forge.currentUser();
  return user && isReviewer(rulesAt(trust).policy, user)
    ? warn(
        `It is ${user.login}'s, who is a reviewer. An agent that can read it may be able to merge as them.`,
        "Give agents a read-only token.",
      )
    : fine("It can read what proofs need.");
}

async function checkWorkflow(
  machine: Needs<"repo">,
  { tip, skillsBranch }: FetchedTeam,
  forge: TeamForge | undefined,
): Promise<Finding> {
  const upgrade = "Run `wikiskill upgrade` and merge its pull request.";
  if (!(await objectAt(machine.repo, tip, PATHS.workflow)))
    return fail(`${PATHS.workflow} is missing.`, upgrade);
  const health = await forge?.workflowHealth();
  if (health && health.state !== "active")
    return fail(`The workflow is ${health.state}.`, "Enable it on the repository's Actions tab.");
  if (health && !health.lastRun)
    return fail(
      "The workflow has never finished a run.",
      `Look at the Actions tab. If a run waits for a runner, set runner in ${PATHS.policy} and run \`wikiskill upgrade\`.`,
    );
  const written = (await readTexts(machine.repo, tip, [PATHS.workflow])).get(PATHS.workflow);
  if (written && !written.includes(skillsBranch))
    return warn(`The workflow does not start at a push to ${skillsBranch}.`, upgrade);
  if (health?.lastRun && health.lastRun.conclusion !== "success") {
    return fail(
      `Its last run ended in ${health.lastRun.conclusion}.`,
      `Read its summary: ${health.lastRun.url}`,
    );
  }
  const version = await actionVersionAt(machine, tip);
  if (!version || isNewerVersion(VERSION, version))
    return warn(`The action is ${version ?? "of unknown version"}; this is ${VERSION}.`, upgrade);
  return fine(
    `The action is ${version}; ${health?.lastRun ? "its last run succeeded" : "no finished run can be seen"}.`,
  );
}

async function checkProtections(
  { skillsBranch, trust, site }: FetchedTeam,
  forge: TeamForge,
): Promise<Finding> {
  const { knowledgeBranch } = rulesAt(trust).policy;
  const onSkills = await forge.protectionOf(skillsBranch);
  const onRecords = knowledgeBranch ? await forge.protectionOf(knowledgeBranch) : onSkills;
  const recordsBranch = knowledgeBranch ?? skillsBranch;
  if (onRecords?.needsPullRequest && !onRecords.letsRecordsThrough) {
    return fail(
      `${recordsBranch} demands pull requests, so no record can be pushed.`,
      site?.protectsByPath
        ? `Add ${RECORDS_PATTERN} to its rule's unprotected file patterns.`
        : `Set knowledgeBranch in ${PATHS.policy} to an unprotected branch.`,
    );
  }
  if (onRecords && onRecords.obstacles.length > 0)
    return fail(
      `No record can meet these rules of ${recordsBranch}: ${onRecords.obstacles.join(", ")}.`,
      `Lift them from that branch, or set knowledgeBranch in ${PATHS.policy} to one without them.`,
    );
  const gaps = [
    !onSkills?.needsPullRequest &&
      `No ruleset guards skills/ on ${skillsBranch}: each machine's own proof is the only gate.`,
    !onRecords?.forbidsRewrites && `No ruleset forbids force pushes to ${recordsBranch}.`,
    (await forge.isPublic()) && "The repository is public.",
  ].filter((gap) => gap !== false && gap !== undefined);
  if (gaps.length === 0)
    return fine(`${skillsBranch} needs review, and ${recordsBranch} cannot be rewritten.`);
  return warn(
    gaps.join("\n"),
    knowledgeBranch || site?.protectsByPath
      ? "`wikiskill init --protected` has the rules for that."
      : "See docs/team-setup.md for the protected layout.",
  );
}
