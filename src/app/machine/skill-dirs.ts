import { basename, dirname, join, sep } from "node:path";
import { AGENT } from "../../agents/all.ts";
import { profilesWithSkills } from "../../agents/profiles.ts";
import { workTreesOf } from "../../git/work-trees.ts";
import { distinct, groupBy } from "../../model/collections.ts";
import { idsOf } from "../../model/project.ts";
import { type Installed, SkillDir } from "../../store/skills/installed-skills.ts";
import { fingerprintOf, realPath } from "../../system/disk.ts";
import { defaultSkillDir, expandPath } from "../../system/environment.ts";
import type { Needs } from "./machine.ts";

export async function skillDirs(machine: Needs<"options" | "settings" | "state">): Promise<SkillDir[]> {
  const { env } = machine.options;
  const { skillDirs: configured } = machine.settings();
  const paths =
    configured.length > 0 ? configured.map((path) => expandPath(path, env)) : [defaultSkillDir(env)];
  // Folders that are linked to each other are one.
  const byTarget = groupBy([...paths, ...agentSkillDirs(machine)], realPath);
  return [...byTarget.values()].map(([path]) => new SkillDir(path, machine.state.root));
}

export function agentSkillDirs({ options, state }: Needs<"options" | "state">): string[] {
  return Object.values(AGENT).flatMap((agent) =>
    profilesWithSkills(agent, options.env, state.connections).map(agent.skills),
  );
}

/** The folders in use, and any that were and may still hold our skills. */
export async function allSkillDirs(machine: Needs<"options" | "settings" | "state">): Promise<SkillDir[]> {
  const paths = [
    ...(await skillDirs(machine)).map(({ path }) => path),
    ...(await machine.state.installs.read()).folders,
  ];
  const inCheckouts = (await machine.state.installs.read()).checkouts.flatMap((checkout) =>
    checkoutSkillDirs(machine, checkout),
  );
  return [...distinct(paths).map((path) => new SkillDir(path, machine.state.root)), ...inCheckouts];
}

/** Claude Code reads the second. DSH, Codex, Gemini CLI and OpenCode read the first. */
const IN_A_CHECKOUT = [".agents/skills", ".claude/skills"];

/** A link may lead one to the other, but not out of the checkout. */
export function checkoutSkillDirs({ state }: Needs<"state">, checkout: string): SkillDir[] {
  if (!fingerprintOf(checkout)) return [];
  const paths = IN_A_CHECKOUT.map((folder) =>
    realPath(join(realPath(join(checkout, dirname(folder))), basename(folder))),
  );
  return distinct(paths)
    .filter((path) => path.startsWith(`${realPath(checkout)}${sep}`))
    .map((path) => new SkillDir(path, state.root, checkout));
}

/** The checkouts of these projects in which WikiSkill has been used, with their work trees. */
export async function checkoutsOf(
  machine: Needs<"identity" | "state">,
  projects: readonly string[],
): Promise<string[]> {
  const known = [
    ...Object.values((await machine.state.projects.read()).checkouts),
    ...machine.identity.projectsSeen(),
  ];
  const folders = distinct([
    ...known.map(({ folder }) => folder),
    ...(await machine.state.installs.read()).checkouts,
  ]);
  const checkouts: string[] = [];
  for (const folder of distinct(folders.flatMap(workTreesOf))) {
    const project = await machine.identity.project(folder);
    if (!project.isUnknown && idsOf(project).some((id) => projects.includes(id)))
      checkouts.push(project.folder);
  }
  return distinct(checkouts);
}

export async function installedSkills(
  machine: Needs<"options" | "settings" | "state">,
): Promise<Installed[]> {
  return (await allSkillDirs(machine)).flatMap((dir) => dir.list());
}
