// Whose lessons a folder's notes are, and under which name each file is known again.

import { join } from "node:path";
import { workTreeAround } from "../../git/work-trees.ts";
import { digest } from "../../model/ids.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import { realPath } from "../../system/disk.ts";
import { homeOf } from "../../system/environment.ts";
import type { Needs } from "../machine/machine.ts";

export interface NoteHome {
  project: Project;
  isInRepository: boolean;
  /** The folder that each lesson's `source` starts from. */
  base: string;
  /** The ids under which a lesson from here may have been stored. */
  projects: string[];
  /** The first is the present one. */
  keysOf(source: string): string[];
}

export function slashed(path: string): string {
  return path.replaceAll("\\", "/");
}

/** Notes belong to the repository that they lie in. Outside any, they belong to the project that imports them. */
export async function homeOfNotes(
  machine: Needs<"options" | "identity">,
  root: string,
  cwd: string,
): Promise<NoteHome> {
  const around = await machine.identity.project(root);
  const userHome = slashed(locateHome(machine.options.env));
  const isInRepository = workTreeAround(root)?.top === around.folder && !around.isUnknown;
  if (isInRepository) {
    const keysOf = (source: string): string[] =>
      idsOf(around).map((id) => digest(`${id}/${source.toLowerCase()}`, 16));
    return { project: around, isInRepository, base: around.folder, projects: idsOf(around), keysOf };
  }
  const project = await machine.identity.project(cwd);
  const keysOf = (source: string): string[] => [
    digest(slashed(join(root, source)).replace(userHome, "~"), 16),
  ];
  return { project, isInRepository, base: root, projects: [...idsOf(project), ...idsOf(around)], keysOf };
}

/** The user's home folder, with links followed as they are in a project's path. */
export function locateHome(env: NodeJS.ProcessEnv): string {
  return realPath(homeOf(env));
}
