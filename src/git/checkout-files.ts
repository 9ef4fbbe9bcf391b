// What a user's own checkout holds. Outside a repository, git has nothing to say.

import { posix } from "node:path";
import { gitAsUser } from "./run.ts";

async function listed(
  env: NodeJS.ProcessEnv,
  folder: string,
  args: readonly string[],
  input?: string,
): Promise<string[]> {
  const { stdout } = await gitAsUser(["-C", folder, "-c", "core.fsmonitor=false", ...args], { env, input });
  return stdout.toString().split("\0").filter(Boolean);
}

/** The files under a folder that git does not ignore, from that folder. */
export function filesOfCheckout(
  env: NodeJS.ProcessEnv,
  folder: string,
  pathspecs: readonly string[] = [],
): Promise<string[]> {
  return listed(env, folder, [
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    ...pathspecs,
  ]);
}

export async function ignoredAmong(
  env: NodeJS.ProcessEnv,
  folder: string,
  paths: readonly string[],
): Promise<Set<string>> {
  // The dot keeps a name that starts with a colon from being read as a pattern.
  const input = paths.map((path) => `./${path}\0`).join("");
  const ignored = await listed(env, folder, ["check-ignore", "-z", "--stdin"], input);
  return new Set(ignored.map((path) => posix.normalize(path)));
}
