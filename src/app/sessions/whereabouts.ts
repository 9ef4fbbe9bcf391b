// The projects that a session works in. Whatever it records has them all as its origins.

import { tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { workTreeAround } from "../../git/work-trees.ts";
import { distinct } from "../../model/collections.ts";
import type { Project } from "../../model/project.ts";
import type { Happening } from "../../model/session-events.ts";
import { isWithin } from "../../rules/guard/paths.ts";
import { commandsIn } from "../../rules/session/commands.ts";
import { pathsMentionedIn, pathsNamedBy } from "../../rules/session/named-paths.ts";
import type { Whereabouts } from "../../rules/session/state.ts";
import { sharingOf } from "../../rules/sharing/project-setting.ts";
import { kindOf, realPath } from "../../system/disk.ts";
import { expandPath, withTilde } from "../../system/environment.ts";
import { whereItLeads } from "../../system/links.ts";
import type { Needs } from "../machine/machine.ts";
import type { AgentSession } from "./agent-session.ts";

/** A command may list thousands. */
const MOST_PATHS = 100;

export function whereaboutsOf(
  { host, caller }: AgentSession,
  happening: Happening,
  isFirst: boolean,
): Promise<Whereabouts> {
  const paths = distinct(pathsTouchedBy(happening)).slice(0, MOST_PATHS);
  return whereaboutsAt(host.machine, caller.cwd, paths, isFirst);
}

/** `paths` are those that the session has named from `cwd`. With `isFirst`, it began there. */
export async function whereaboutsAt(
  machine: Needs<"options" | "settings" | "identity">,
  cwd: string,
  paths: readonly string[],
  isFirst: boolean,
): Promise<Whereabouts> {
  const { identity, options } = machine;
  const settings = machine.settings();
  const isCheckout = ({ folder }: Project): boolean => workTreeAround(folder) !== undefined;
  const isSetApart = (project: Project): boolean =>
    sharingOf({ ...settings, sharing: "shared" }, project) !== "shared";
  const isProject = (project: Project): boolean => isCheckout(project) || isSetApart(project);

  const own = await identity.project(cwd);
  const spellings = paths
    .map((path) => (path.startsWith("~") ? expandPath(path, options.env) : resolve(cwd, path)))
    .flatMap((path) => [path, whereItLeads(path)]);
  const folders = await Promise.all(distinct(spellings).map(folderAround));
  const others = await Promise.all(distinct(folders).map((folder) => identity.project(folder)));
  // Where the default is private, a look at a scratch folder or a library's source must not make the session so.
  const isScratch = !isFirst && !isProject(own) && isWithin(own.folder, realPath(tmpdir()));
  const origins = [...(isScratch ? [] : [own]), ...others.filter(isProject)];
  return {
    folder: withTilde(cwd, options.env),
    isCheckout: isCheckout(own) && !own.isUnknown,
    origins: origins.map(({ folder }) => withTilde(folder, options.env)),
  };
}

function pathsTouchedBy(happening: Happening): string[] {
  if (happening.kind === "request") return [...(happening.files ?? []), ...pathsMentionedIn(happening.text)];
  if (happening.kind !== "after-tool") return [];
  return pathsNamedBy(happening.call, commandsIn(happening.call.command ?? ""));
}

/** The nearest folder that exists. */
async function folderAround(path: string): Promise<string> {
  const isFolder = (await kindOf(path)) === "folder";
  return isFolder || dirname(path) === path ? path : folderAround(dirname(path));
}
