import { basename, join } from "node:path";
import { hasOldPlugin, OLD_PLUGIN } from "../../store/old-wiki.ts";
import { kindOf } from "../../system/disk.ts";
import { dshHome, expandPath } from "../../system/environment.ts";
import type { Machine } from "../machine/machine.ts";

export async function oldPluginNotice(profileDir: string): Promise<string | undefined> {
  if (!(await hasOldPlugin(profileDir))) return undefined;
  return `${OLD_PLUGIN} is still installed, and WikiSkill replaces it. Remove it with: dsh plugin --profile ${basename(profileDir)} remove ${OLD_PLUGIN}`;
}

/** Takes over an old wiki, if there is one that is new to this store. */
export async function takeOverOldWiki(machine: Machine, configuredRoot: string): Promise<string[]> {
  const { env } = machine.options;
  const root = expandPath(configuredRoot || join(dshHome(env), "experience", "wiki"), env);
  if (!(await kindOf(join(root, "raw"))) || (await machine.state.installs.read()).takenOver.includes(root))
    return [];
  return (await import("./take-over.ts")).takeOver(machine, root);
}
