import { sep } from "node:path";
import type { Project } from "../../model/project.ts";
import type { Settings, Sharing } from "../../model/settings.ts";

/**
 * A project's own setting, or else the most private of the default and those of the folders around it. A folder
 * with no repository has an id for each subfolder, so a setting also covers the folder that it was made in.
 */
export function sharingOf(settings: Settings, project: Project): Sharing {
  const own = settings.projects[project.id];
  if (own) return own.sharing;
  const around = Object.values(settings.projects).filter(
    ({ folder }) => folder !== undefined && `${project.folder}${sep}`.startsWith(`${folder}${sep}`),
  );
  const modes = [settings.sharing, ...around.map(({ sharing }) => sharing)];
  if (modes.includes("off")) return "off";
  return modes.includes("local") ? "local" : "shared";
}
