// Where this copy of WikiSkill and its Node are, in words that will still hold tomorrow.

import { isAbsolute, join } from "node:path";
import type { Launcher } from "../../agents/agent.ts";
import { distinct } from "../../model/collections.ts";
import type { Surroundings } from "../../rules/setup/launch.ts";
import { realPath } from "../../system/disk.ts";
import { expandPath } from "../../system/environment.ts";
import { findProgram, findPrograms, packageNameIn } from "../../system/user-files.ts";
import type { Needs } from "../machine/machine.ts";

export const PACKAGE = "dsh-wikiskill";

export async function launcherOf({ options: { env, packageDir } }: Needs<"options">): Promise<Launcher> {
  const node = await lastingNode(env);
  const script = join(packageDir, "dist", "cli.js").replaceAll("\\", "/");
  const hook = join(packageDir, "dist", "cjs", "cli.js").replaceAll("\\", "/");
  // PowerShell takes a line that starts with a quotation for a string, so on Windows Node comes from PATH.
  const line = process.platform === "win32" ? `node "${hook}"` : `${quoted(node)} ${quoted(hook)}`;
  return { line, node, script };
}

export async function surroundingsOf({
  options: { env, packageDir },
}: Needs<"options">): Promise<Surroundings> {
  const ourNames = [undefined, PACKAGE, packageNameIn(packageDir)];
  return {
    isOnPath: (await findProgram("wikiskill", env)) !== undefined,
    isForeign(script) {
      const path = script.replace(/^\$(HOME|\{HOME\})/, "~");
      if (!path.endsWith("cli.js")) return false;
      // Under another variable, or in whichever folder the agent works, only its name can tell.
      if (!isAbsolute(path) && !path.startsWith("~")) return !/wikiskill/i.test(path);
      return !ourNames.includes(
        packageNameIn(expandPath(path, env).replace(/[\\/]dist[\\/](cjs[\\/])?cli\.js$/, "")),
      );
    },
  };
}

/** Node's own path may name its version, and go with the next upgrade. A link to it lasts, unless it is one shell's. */
async function lastingNode(env: NodeJS.ProcessEnv): Promise<string> {
  const fleeting = distinct([env.FNM_MULTISHELL_PATH, env.XDG_RUNTIME_DIR]).filter(Boolean);
  const isFleeting = (path: string): boolean =>
    /_multishells|node_modules/.test(path) || fleeting.some((folder) => path.startsWith(folder));
  const fnmDefault = env.FNM_DIR ? [join(env.FNM_DIR, "aliases", "default", "bin", "node")] : [];
  const links = [...(await findPrograms("node", env)), ...fnmDefault];
  const own = realPath(process.execPath);
  return links.find((path) => isAbsolute(path) && !isFleeting(path) && realPath(path) === own) ?? own;
}

function quoted(word: string): string {
  return /^[\w/.@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
