import { distinct } from "../../model/collections.ts";
import { type Installed, SkillDir } from "../../store/skills/installed-skills.ts";
import { agentSkillDir, defaultSkillDir, expandPath } from "../../system/environment.ts";
import type { Needs } from "./machine.ts";

export async function skillDirs(machine: Needs<"options" | "settings" | "state">): Promise<SkillDir[]> {
  const { env } = machine.options;
  const { skillDirs: configured } = machine.settings();
  const paths =
    configured.length > 0 ? configured.map((path) => expandPath(path, env)) : [defaultSkillDir(env)];
  return distinct([...paths, ...agentSkillDirs(machine)]).map(
    (path) => new SkillDir(path, machine.state.root),
  );
}

export function agentSkillDirs({ options, state }: Needs<"options" | "state">): string[] {
  return state.connections.connected().map((agent) => agentSkillDir(agent, options.env));
}

/** The folders in use, and any that were and may still hold our skills. */
export async function allSkillDirs(machine: Needs<"options" | "settings" | "state">): Promise<SkillDir[]> {
  const paths = [
    ...(await skillDirs(machine)).map(({ path }) => path),
    ...(await machine.state.installs.read()).folders,
  ];
  return distinct(paths).map((path) => new SkillDir(path, machine.state.root));
}

export async function installedSkills(
  machine: Needs<"options" | "settings" | "state">,
): Promise<Installed[]> {
  return (await allSkillDirs(machine)).flatMap((dir) => dir.list());
}
