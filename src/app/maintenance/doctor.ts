import { gitAsUser } from "../../git/run.ts";
import { AGENTS } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { count } from "../../model/text.ts";
import { isNewerVersion, UPGRADE_ADVICE } from "../../model/version.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { damageIn } from "../../store/repair.ts";
import { lacksFiles } from "../../store/skills/installed-skills.ts";
import { type FetchedTeam, fetchTeam, teamOf } from "../approval/connection.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { refusedWarning } from "../machine/warnings.ts";
import { MEND_ADVICE, meaningStatus } from "../meaning/status.ts";
import { isReviewed } from "../sessions/trail.ts";
import { outdatedSkills } from "../skills/outdated.ts";
import { agentsToCheck, checkAgent } from "./agent-checks.ts";
import type { Check, Finding } from "./findings.ts";
import { fail, fine, warn } from "./findings.ts";
import { repair } from "./repair.ts";
import { checkReviewer } from "./reviewer-check.ts";
import { checkTeam } from "./team-checks.ts";

export interface Diagnosis {
  ok: boolean;
  checks: Check[];
  repairs: string[];
}

const OLDEST_GIT = "2.36";
const FILES_NAMED = 10;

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

  const isSound =
    (await check("git", () => checkGit(machine))) && (await check("store", () => checkStore(machine)));
  for (const agent of agentsToCheck(machine)) await check(agent, () => checkAgent(machine, agent));
  if (!isSound) return report();
  await check("records", () => checkRecords(machine));
  if (MeaningFolder.in(machine.state.root).isOn) await check("meaning", () => checkMeaning(machine));
  await check("skills", () => checkSkills(machine));
  for (const agent of AGENTS.filter((name) => isReviewed(machine, name)))
    await check(agent === "dsh" ? "reviewer" : `${agent} reviewer`, () => checkReviewer(machine, agent));
  let team: FetchedTeam | undefined;
  await check("remote", async () => {
    const { remote } = machine.settings();
    if (!remote) return fine("None: nothing leaves this machine, and `wikiskill review` approves skills.");
    team = await fetchTeam(machine, await teamOf(machine));
    return fine(`${withoutCredentials(remote)} answers.`);
  });
  if (team) await check("sync", () => checkSync(machine));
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

async function checkMeaning(machine: Needs<"knowledge" | "state">): Promise<Finding> {
  const { state, summary } = await meaningStatus(machine);
  if (state === "broken") return warn(summary, MEND_ADVICE);
  return state === "loading" || state === "indexing" ? warn(summary) : fine(summary);
}

async function checkSync(machine: Needs<"state">): Promise<Finding> {
  const { failure, refused, succeededAt } = await machine.state.sync.read();
  const trouble = failure ? `The last sync failed: ${failure}` : refusedWarning(refused);
  return trouble
    ? fail(trouble, "Then run `wikiskill sync`.")
    : fine(`Last synced ${succeededAt ?? "never"}.`);
}

async function checkSkills(
  machine: Needs<"options" | "settings" | "knowledge" | "repo" | "state">,
): Promise<Finding> {
  const { withheld } = await machine.state.sync.read();
  const installed = `${count(new Set((await installedSkills(machine)).map(({ name }) => name)).size, "skill")} installed.`;
  const reasons = [
    ...withheld.map(({ skill, reason }) => `${skill} is withheld: ${reason}`),
    ...(await outdatedSkills(machine)).map(({ reason }) => reason),
    ...(await installedSkills(machine)).filter(lacksFiles).map(({ path }) => `${path} has a file missing.`),
  ];
  if (reasons.length === 0) return fine(installed);
  return warn(
    [installed, ...reasons].join("\n"),
    "See what waits with `wikiskill review`, then run `wikiskill sync`.",
  );
}
