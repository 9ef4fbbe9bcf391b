import { join } from "node:path";
import { groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import { fingerprintOf } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

/** What the host that serves the dashboard knows of the person who looks at it. */
export interface Viewer {
  /** The workspace of the latest conversation, or else the folder in which the host was started. */
  cwd: string;
  /** Present inside DSH: what its profile lets an agent be told. */
  dsh?: { injectSection: boolean; recall: boolean };
}

/** Every project that this machine knows by name. */
export async function namedProjects(
  machine: Needs<"settings" | "identity" | "state">,
  { cwd }: Viewer,
): Promise<Project[]> {
  const here = await machine.identity.project(cwd);
  const { checkouts } = await machine.state.projects.read();
  const configured = Object.entries(machine.settings().projects).map(([id, { name, folder = "" }]) => ({
    id,
    name,
    folder,
    also: [],
  }));
  const all = [here, ...machine.identity.projectsSeen(), ...Object.values(checkouts), ...configured];
  const byId = groupBy(
    all.filter(({ id, name }) => name !== id),
    ({ id }) => id,
  );
  return [...byId.values()].map(([project]) =>
    fingerprintOf(project.folder) ? project : { ...project, folder: "" },
  );
}

/** A person, as if they stood in that project. It need not be checked out on this machine. */
export async function callerIn(
  machine: Needs<"settings" | "identity" | "state">,
  viewer: Viewer,
  id: string | undefined,
): Promise<Caller> {
  const caller = { host: "dashboard", cwd: viewer.cwd, program: viewer.dsh && ("dsh" as const) };
  if (id === undefined) return caller;
  const known = (await namedProjects(machine, viewer)).find((project) => idsOf(project).includes(id));
  if (known?.folder) return { ...caller, cwd: known.folder };
  const nowhere = join(machine.state.root, "no-checkout", digest(id, 12));
  machine.identity.assumeProject(nowhere, known ?? { id, name: id, folder: "", also: [] });
  return { ...caller, cwd: nowhere };
}
