import type { TeamForge } from "../../forge/forge.ts";
import { objectAt } from "../../git/objects.ts";
import { gitAsUser } from "../../git/run.ts";
import { distinct } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { count } from "../../model/text.ts";
import { isNewerVersion, UPGRADE_ADVICE, VERSION } from "../../model/version.ts";
import { isReviewer } from "../../rules/approval/reviewers.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { damageIn } from "../../store/repair.ts";
import { type FetchedTeam, fetchTeam, NO_TOKEN, teamOf, unapprovedWarning } from "../approval/connection.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { actionVersionAt } from "../team/upgrade.ts";
import { repair } from "./repair.ts";

export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export interface Diagnosis {
  ok: boolean;
  checks: Check[];
  repairs: string[];
}

type Finding = Omit<Check, "name">;

const OLDEST_GIT = "2.36";
const FILES_NAMED = 10;

const fine = (detail: string): Finding => ({ status: "ok", detail });
const warn = (detail: string, fix?: string): Finding => ({ status: "warn", detail, fix });
const fail = (detail: string, fix?: string): Finding => ({ status: "fail", detail, fix });

/** Checks each part of the loop and says how to mend it. A check that throws fails with that message. */
export async function doctor(machine: Machine, mend = false): Promise<Diagnosis> {
  const repairs = mend ? await repair(machine) : [];
  const checks: Check[] = [];
  const check = async (name: string, examine: () => Promise<Finding>): Promise<boolean> => {
    machine.progress(`Checking ${name}`);
    const finding = await examine().catch((error: unknown) => fail(messageOf(error)));
    checks.push({ name, ...finding });
    return finding.status !== "fail";
  };
  const report = (): Diagnosis => ({
    ok: checks.every(({ status }) => status !== "fail"),
    checks,
    repairs,
  });

  if (!(await check("git", () => checkGit(machine))) || !(await check("store", () => checkStore(machine))))
    return report();
  await check("records", () => checkRecords(machine));
  await check("skills", () => checkSkills(machine));
  if (machine.settings().reviewEnabled) {
    await check("reviewer", async () => {
      const { problem, testedOn } = await machine.state.reviews.state.read();
      return problem
        ? fail(problem)
        : fine(testedOn ? `It works on ${testedOn}.` : "It tests itself at DSH's next session.");
    });
  }
  let team: FetchedTeam | undefined;
  await check("remote", async () => {
    const { remote } = machine.settings();
    if (!remote) return fine("None: nothing leaves this machine, and `wikiskill review` approves skills.");
    team = await fetchTeam(machine, await teamOf(machine));
    return fine(`${withoutCredentials(remote)} answers.`);
  });
  if (team) await checkTeam(machine, team, check);
  return report();
}

async function checkGit({ options }: Needs<"options">): Promise<Finding> {
  const version = /\d+\.\d+\.\d+/.exec((await gitAsUser(["version"], options)).stdout.toString())?.[0] ?? "0";
  return isNewerVersion(OLDEST_GIT, version)
    ? warn(`git ${version} does not flush commits to disk.`, `Install git ${OLDEST_GIT} or later.`)
    : fine(`git ${version}`);
}

async function checkStore(machine: Needs<"settings" | "state" | "store">): Promise<Finding> {
  const { store } = machine;
  machine.settings();
  await store.create();
  const damage = await damageIn(store.repo);
  const unreadable = await Promise.all(
    machine.state.replaceableFiles.map((file) => file.read().then(() => undefined, messageOf)),
  );
  const faults = distinct([
    damage && `${store.repo.dir} is damaged: ${damage}.`,
    ...unreadable,
    ...store.journal.read().damaged.map(({ path, reason }) => `${path}: ${reason}`),
  ]);
  if (faults.length > 0)
    return fail(
      faults.join("\n"),
      "Run `wikiskill doctor --repair`. It keeps a copy of all that it replaces.",
    );
  const trouble = await machine.store.committer.commit();
  return trouble
    ? fail(trouble, "Free some disk space, or make the folder writable.")
    : fine(`${store.root} is sound.`);
}

async function checkRecords(machine: Needs<"knowledge">): Promise<Finding> {
  const { catalog, skipped, vanished } = await machine.knowledge.read();
  if (vanished > 0) {
    return warn(
      `${count(vanished, "record")} vanished from the remote.`,
      "Run `wikiskill sync --restore`, or `--accept` to let them go.",
    );
  }
  if (skipped.length === 0)
    return fine(`${count(catalog.statistics.totals.records, "record")}, all readable.`);
  const named = skipped.slice(0, FILES_NAMED).map(({ path, reason }) => `${path}: ${reason}`);
  return warn(
    [`${count(skipped.length, "file")} skipped.`, ...named].join("\n"),
    [
      skipped.some(({ newer }) => newer) &&
        `What a newer WikiSkill wrote is sound, and is kept and passed on. ${UPGRADE_ADVICE}`,
      skipped.some(({ newer }) => !newer) &&
        "Mend or delete each file that is damaged. The rest is unaffected.",
    ]
      .filter(Boolean)
      .join(" "),
  );
}

async function checkSkills(machine: Needs<"options" | "settings" | "state">): Promise<Finding> {
  const { withheld } = await machine.state.sync.read();
  const installed = `${count(new Set((await installedSkills(machine)).map(({ name }) => name)).size, "skill")} installed.`;
  if (withheld.length === 0) return fine(installed);
  const reasons = withheld.map(({ skill, reason }) => `${skill} is withheld: ${reason}`);
  return warn(
    [installed, ...reasons].join("\n"),
    "See what waits with `wikiskill review`, then run `wikiskill sync`.",
  );
}

async function checkTeam(
  machine: Needs<"repo">,
  team: FetchedTeam,
  check: (name: string, examine: () => Promise<Finding>) => Promise<boolean>,
): Promise<void> {
  await check("policy", async () => checkPolicy(team));
  const { site, forge } = team;
  if (!site) return;
  const hasAccess = await check("token", () => checkToken(team, forge));
  await check("workflow", () => checkWorkflow(machine, team, hasAccess ? forge : undefined));
  if (!forge || !hasAccess) return;
  await check("pull requests", async () => {
    const allowed = await forge.mayBotOpenPulls();
    if (allowed === undefined)
      return warn("Only an administrator's token can see this setting.", `Check ${site.botSetting}.`);
    return allowed
      ? fine("The Action may open them.")
      : fail("The Action may not open them.", `Switch on ${site.botSetting}.`);
  });
  await check("protections", () => checkProtections(team, forge));
}

function checkPolicy(team: FetchedTeam): Finding {
  const pending = unapprovedWarning(team);
  const { reviewers } = rulesAt(team.trust).policy;
  if (pending) return warn(pending);
  if (!team.site)
    return fine("Without GitHub, each machine approves its own skills with `wikiskill review`.");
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
  { tip }: FetchedTeam,
  forge: TeamForge | undefined,
): Promise<Finding> {
  const upgrade = "Run `wikiskill upgrade` and merge its pull request.";
  if (!(await objectAt(machine.repo, tip, PATHS.workflow)))
    return fail(`${PATHS.workflow} is missing.`, upgrade);
  const health = await forge?.workflowHealth();
  if (health && health.state !== "active")
    return fail(`The workflow is ${health.state}.`, "Enable it on the repository's Actions tab.");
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

async function checkProtections({ skillsBranch, trust }: FetchedTeam, forge: TeamForge): Promise<Finding> {
  const { knowledgeBranch } = rulesAt(trust).policy;
  const onSkills = await forge.protectionOf(skillsBranch);
  const onRecords = knowledgeBranch ? await forge.protectionOf(knowledgeBranch) : onSkills;
  const recordsBranch = knowledgeBranch ?? skillsBranch;
  if (onRecords?.needsPullRequest) {
    return fail(
      `${recordsBranch} demands pull requests, so no record can be pushed.`,
      `Set knowledgeBranch in ${PATHS.policy} to an unprotected branch.`,
    );
  }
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
    knowledgeBranch
      ? "`wikiskill init --protected` prints the rulesets to import."
      : "See docs/team-setup.md for the protected layout.",
  );
}
