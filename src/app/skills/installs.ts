import { join } from "node:path";
import { lookUp } from "../../git/objects.ts";
import { distinct } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Proof } from "../../model/pulls.ts";
import { PROJECTS_FILE, projectsOfSkill, versionOf } from "../../rules/skills/files.ts";
import type { Held } from "../../rules/skills/intents.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import type { Installed, SkillDir } from "../../store/skills/installed-skills.ts";
import { lacksFiles } from "../../store/skills/installed-skills.ts";
import { readAuthoredSkill, readSkillTree } from "../../store/skills/skill-folders.ts";
import { fingerprintOf } from "../../system/disk.ts";
import type { FetchedTeam } from "../approval/connection.ts";
import { isReverted } from "../approval/reverts.ts";
import type { Needs } from "../machine/machine.ts";
import { allSkillDirs, checkoutsOf, installedSkills, skillDirs } from "../machine/skill-dirs.ts";
import { type SkillSource, skillSources } from "./skill-sources.ts";

export interface Reconciled {
  installed: string[];
  withdrawn: string[];
  withheld: Held[];
  notes: string[];
}

/** What should become of one skill: install this proof's tree, keep what is there, or neither. */
interface Decision {
  skill: string;
  proof?: Proof;
  keep?: boolean;
  /** The forge could not be asked. */
  isUnsure?: boolean;
  reason?: string;
}

/** A rollback switches one tree off; `skill disable` switches off this. */
export const EVERY_VERSION = "*";

const SWITCHED_OFF = "it is switched off on this machine; `wikiskill skill enable` undoes that";
const ROLLED_BACK = "it is switched off on this machine, and its rollback waits in `wikiskill review`";

/** Makes the skill folders hold exactly the proven skills. Without a fresh `team`, nothing new of the team's is installed. */
export async function reconcileSkills(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  team: FetchedTeam | undefined,
): Promise<Reconciled> {
  const skillLedger = await machine.knowledge.skillLedger();
  const sources = await skillSources(machine, team, skillLedger);
  const held = await installedSkills(machine);
  const decisions: Decision[] = [];
  for (const skill of distinct([
    ...sources.flatMap(({ trees }) => [...trees.keys()]),
    ...held.map(({ name }) => name),
  ]).sort()) {
    const proofs = held.filter(({ name }) => name === skill).map(({ proof }) => proof);
    decisions.push(await decide(machine, skill, sources, proofs, skillLedger));
  }

  const settledPulls = team?.finishedPulls;
  if (settledPulls && !decisions.some(({ isUnsure }) => isUnsure))
    await machine.state.sync.update(() => ({ settledPulls }));

  // The network's part is over, so a rollback never waits long for this lock.
  return machine.state.withLock("skills", async () => {
    const result: Reconciled = { installed: [], withdrawn: [], withheld: [], notes: [] };
    const { disabled } = await machine.state.installs.read();
    const inUse = (await skillDirs(machine)).map(({ path }) => path);
    const homes = await checkoutsBySkill(machine, decisions);
    await machine.state.installs.update(({ checkouts = [] }) => ({
      checkouts: distinct([...checkouts.filter(fingerprintOf), ...[...homes.values()].flat()]),
    }));
    const dirs = await allSkillDirs(machine);
    await machine.state.installs.update(() => ({
      folders: dirs.filter(({ checkout }) => !checkout).map(({ path }) => path),
      disabled: Object.fromEntries(
        Object.entries(disabled).filter(
          ([skill, tree]) => tree === EVERY_VERSION || isAround(skill, tree, sources, held),
        ),
      ),
    }));
    for (const dir of dirs) await dir.sweep().catch(() => {});
    for (const decision of decisions) {
      const { skill, proof } = decision;
      const allowed =
        proof && [proof.tree, EVERY_VERSION].includes(disabled[skill] ?? "")
          ? { skill, reason: skillLedger.rollbackOf(skill, proof.tree) ? ROLLED_BACK : SWITCHED_OFF }
          : decision;
      if (allowed.reason) result.withheld.push({ skill, reason: allowed.reason });
      for (const dir of dirs) {
        // A folder that is no longer in use gets nothing new, but what it holds stays current.
        if (!dir.checkout && !inUse.includes(dir.path) && !dir.find(skill)) continue;
        const checkouts = homes.get(skill);
        const belongs = checkouts ? checkouts.some((checkout) => checkout === dir.checkout) : !dir.checkout;
        await apply(machine, dir, belongs || !proof ? allowed : { skill }, result).catch((error: unknown) =>
          result.withheld.push({ skill, reason: `${dir.path} cannot be changed: ${messageOf(error)}` }),
        );
      }
    }
    return {
      ...result,
      installed: distinct(result.installed),
      withdrawn: distinct(result.withdrawn).filter((skill) => !result.installed.includes(skill)),
    };
  });
}

/** For each skill that belongs to named projects, the checkouts that are to hold it. */
async function checkoutsBySkill(
  machine: Needs<"identity" | "repo" | "state">,
  decisions: readonly Decision[],
): Promise<Map<string, string[]>> {
  const homes = new Map<string, string[]>();
  const listings = await lookUp(
    machine.repo,
    decisions.map(({ proof }) => `${proof?.tree}:${PROJECTS_FILE}`),
  );
  for (const [index, { skill, proof }] of decisions.entries()) {
    if (!proof || !listings[index]) continue;
    const { files } = await readSkillTree(machine.repo, skill, proof.tree);
    homes.set(skill, await checkoutsOf(machine, projectsOfSkill(files)));
  }
  return homes;
}

/** Takes a skill out of every folder at once, and keeps it out. Needs no network. */
export function switchOff(
  machine: Needs<"options" | "settings" | "repo" | "state">,
  skill: string,
  tree: string,
): Promise<Reconciled> {
  return machine.state.withLock("skills", async () => {
    const result: Reconciled = { installed: [], withdrawn: [], withheld: [], notes: [] };
    await machine.state.installs.update(({ disabled }) => ({ disabled: { ...disabled, [skill]: tree } }));
    for (const dir of await allSkillDirs(machine)) await apply(machine, dir, { skill }, result);
    return result;
  });
}

function isAround(
  skill: string,
  tree: string,
  sources: readonly SkillSource[],
  held: readonly Installed[],
): boolean {
  return (
    sources.some(({ trees }) => trees.get(skill) === tree) || held.some(({ proof }) => proof.tree === tree)
  );
}

async function decide(
  machine: Needs<"settings" | "repo">,
  skill: string,
  sources: readonly SkillSource[],
  proofs: readonly Proof[],
  skillLedger: SkillLedger,
): Promise<Decision> {
  const { trustProtectedBranch } = machine.settings();
  const decision: Decision = { skill };
  for (const source of sources) {
    const tree = source.trees.get(skill);
    if (!tree) continue;
    const kept = proofs.find(
      (proof) => proof.venue === source.venue && (proof.merge || trustProtectedBranch),
    );
    const stands = kept !== undefined && !(await isReverted(machine.repo, source.tip, kept, skillLedger));
    // The proof that came with the install saves asking the forge again, until git or the ledger shows news.
    const newest = skillLedger.publications.findLast(
      (merge) => merge.skill === skill && merge.venue === source.venue,
    );
    const isCurrent =
      stands &&
      kept.tree === tree &&
      !source.wasRewritten &&
      (newest?.pull ?? 0) <= (kept.merge?.pull ?? Number.POSITIVE_INFINITY);
    const { proof, objection, unknown } = isCurrent
      ? { proof: kept, objection: undefined, unknown: undefined }
      : await source.judge(skill, tree);
    if (proof && decision.keep) return decision;
    if (proof)
      return {
        skill,
        proof,
        reason: objection && `the branch has another version, and the approved one stays: ${objection}`,
      };
    decision.reason ??= objection ?? `it cannot be checked: ${unknown}`;
    decision.keep ||= unknown !== undefined && stands;
    decision.isUnsure ||= unknown !== undefined;
  }
  return decision;
}

async function apply(
  machine: Needs<"repo" | "state">,
  dir: SkillDir,
  { skill, proof, keep }: Decision,
  result: Reconciled,
): Promise<void> {
  const present = dir.find(skill);
  if (
    proof
      ? present?.proof.tree === proof.tree &&
        present.proof.merge?.pull === proof.merge?.pull &&
        !lacksFiles(present)
      : !present || keep
  )
    return;
  if (!present && (await dir.holds(skill))) {
    // The project has a skill of that name among its own files, which git would see changed.
    if (dir.checkout && !dir.isMarked(skill)) return;
    const { originals } = await machine.state.installs.read();
    if (
      dir.isMarked(skill) ||
      !originals.includes(await readAuthoredSkill(join(dir.path, skill)).then(versionOf, () => ""))
    ) {
      result.withheld.push({
        skill,
        reason: `${dir.path} has a skill of that name that ${dir.isMarked(skill) ? "another store installed" : "WikiSkill did not install"}`,
      });
      return;
    }
  }
  if (proof) {
    result.notes.push(
      ...(await dir.install((await readSkillTree(machine.repo, skill, proof.tree)).files, proof)),
    );
    result.installed.push(skill);
  } else if (present) {
    result.notes.push(...(await dir.withdraw(present)));
    result.withdrawn.push(skill);
  }
}
