import { sep } from "node:path";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import type { Settings, Sharing } from "../../model/settings.ts";

/**
 * A project's own setting. Failing that, the most private of the default and of those made under its other names
 * or in the folders around it: a folder with no repository has an id for each subfolder.
 */
export function sharingOf(settings: Settings, project: Project): Sharing {
  const own = settings.projects[project.id];
  if (own) return own.sharing;
  const inherited = project.also.flatMap((id) => settings.projects[id] ?? []);
  const around = Object.values(settings.projects).filter(
    ({ folder }) => folder !== undefined && `${project.folder}${sep}`.startsWith(`${folder}${sep}`),
  );
  // Only privacy is inherited: agreeing to share one repository says nothing about its fork.
  const modes = [settings.sharing, ...[...inherited, ...around].map(({ sharing }) => sharing)];
  if (modes.includes("off")) return "off";
  return modes.includes("local") ? "local" : "shared";
}

/** Adds the ids that a person has said are this project too. */
export function withSameProjects(project: Project, groups: readonly string[][]): Project {
  const ids = new Set(idsOf(project));
  for (const id of ids) for (const same of groups.filter((group) => group.includes(id)).flat()) ids.add(same);
  return { ...project, also: [...ids].slice(1) };
}
