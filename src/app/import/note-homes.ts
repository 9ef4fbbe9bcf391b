// Whose lessons a folder's notes are, and under which name each file is known again.

import { dirname, join, relative } from "node:path";
import { workTreeAround } from "../../git/work-trees.ts";
import type { EarlierLesson } from "../../importers/notes/earlier-imports.ts";
import { claudeNameOf, type Place } from "../../importers/notes/places.ts";
import { digest } from "../../model/ids.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import { standsIn } from "../../rules/wiki/imported-rules.ts";
import { isPlainFile, realPath } from "../../system/disk.ts";
import { homeOf } from "../../system/environment.ts";
import { isWithin } from "../../system/links.ts";
import { smallText } from "../../system/small-text.ts";
import type { Needs } from "../machine/machine.ts";
import { personalAmong } from "../machine/personal-files.ts";
import { type Origin, originOf } from "../machine/sharing.ts";
import type { Found } from "./includes.ts";
import type { NoteSource } from "./project-notes.ts";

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

/** A folder such as ~/src holds several repositories, and a note in one of them is that project's. */
export async function homeOfFile(
  machine: Needs<"options" | "identity">,
  home: NoteHome,
  root: string,
  path: string,
): Promise<NoteHome> {
  const top = workTreeAround(dirname(join(root, path)))?.top;
  if (top === undefined || top === root || !isWithin(top, root)) return home;
  const own = await homeOfNotes(machine, top, top);
  // Version 0.1.0 knew the file by its path from the imported folder.
  const keysOf = (source: string): string[] => [
    ...own.keysOf(source),
    ...home.keysOf(slashed(relative(home.base, join(top, source)))),
  ];
  return { ...own, projects: [...own.projects, ...home.projects], keysOf };
}

/** Rules, and Claude Code's memory of this project, are kept to their project. */
export async function ownerOf(
  { identity }: Needs<"identity">,
  place: Place,
  home: NoteHome,
  root: string,
): Promise<{ project: Project; projectOnly: boolean; scope?: string }> {
  if (place.governs === undefined) {
    const { folder } = home.project;
    return {
      project: home.project,
      projectOnly: place.claudeProject === claudeNameOf(workTreeAround(folder)?.mainTop ?? folder),
    };
  }
  // Outside a repository, the imported folder is the project, unless the rules lie in a hidden folder of it.
  const outermost = place.governs.length < root.length ? place.governs : root;
  const project = home.isInRepository ? home.project : await identity.project(outermost);
  return {
    project,
    projectOnly: true,
    scope: slashed(relative(project.folder, place.governs)) || undefined,
  };
}

/** `root` is as it was given, since a link on the way to a file may be what makes it private. */
export async function originsOfNotes(
  { options }: Needs<"options">,
  cwd: string,
  root: string,
  found: readonly Found[],
): Promise<(file: Found) => Origin> {
  const given = (path: string): string => join(root, path);
  const personal = await personalAmong(
    options.env,
    found.map(({ path }) => given(path)),
  );
  const importer = originOf({ host: "import", cwd, otherFolders: [realPath(root)] });
  return ({ path, through }) => {
    // What a personal file loads is personal too.
    const files = [path, ...through].map(given);
    return { ...importer, files, nature: files.some((file) => personal.has(file)) ? "personal" : "work" };
  };
}

/** Tells whether a lesson's file was in the imported folder, and is there no longer, or has lost that rule. */
export function goneTest(
  { root, files, covers }: NoteSource,
  home: NoteHome,
): (lesson: EarlierLesson) => boolean {
  const present = new Set(files);
  return ({ source, sourceKey, isRule, general }) => {
    if (sourceKey === undefined || !home.keysOf(source).includes(sourceKey)) return false;
    const path = slashed(relative(root, join(home.base, source)));
    const text = isRule ? smallText(join(root, path)) : undefined;
    if (text !== undefined && present.has(path)) return !standsIn(text, general);
    const isCovered = covers.some((covered) => covered === "" || `${path}/`.startsWith(`${covered}/`));
    return isCovered && !path.startsWith("../") && !present.has(path) && !isPlainFile(join(root, path));
  };
}
