import { distinct } from "../../model/collections.ts";
import { type Installed, SkillDir } from "../../store/skills/installed-skills.ts";
import { defaultSkillDir, expandPath } from "../../system/environment.ts";
import type { Machine } from "./machine.ts";

export async function skillDirs(machine: Machine): Promise<SkillDir[]> {
  const { env } = machine.options;
  const { skillDirs: configured } = await machine.settings();
  const paths =
    configured.length > 0 ? configured.map((path) => expandPath(path, env)) : [defaultSkillDir(env)];
  return distinct(paths).map((path) => new SkillDir(path, machine.store.root));
}

/** The folders in use, and any that were and may still hold our skills. */
export async function allSkillDirs(machine: Machine): Promise<SkillDir[]> {
  const paths = [
    ...(await skillDirs(machine)).map(({ path }) => path),
    ...(await machine.store.installs.read()).folders,
  ];
  return distinct(paths).map((path) => new SkillDir(path, machine.store.root));
}

export async function installedSkills(machine: Machine): Promise<Installed[]> {
  return (await allSkillDirs(machine)).flatMap((dir) => dir.list());
}
