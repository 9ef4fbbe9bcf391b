// What a user's own checkout holds. Outside a repository, git has nothing to say.

import { posix } from "node:path";
import { run } from "../system/process.ts";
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

/** Only so many commits that rename or delete are read. */
const COMMITS_READ = 2000;

/** Each path that was renamed or deleted, with its new one. The latest change comes first. */
export async function movesIn(
  env: NodeJS.ProcessEnv,
  folder: string,
  source: "history" | "index",
  timeoutMs: number,
): Promise<{ moves: [from: string, to?: string][]; isWhole: boolean }> {
  const command =
    source === "history"
      ? ["log", "--format=", `--max-count=${COMMITS_READ}`, "--no-show-signature"]
      : ["diff", "--cached"];
  const args = [
    "-C",
    folder,
    "-c",
    "core.fsmonitor=false",
    ...command,
    "--find-renames",
    "--diff-filter=RD",
    "--name-status",
    "-z",
  ];
  // In a partial clone, git would otherwise fetch files in order to compare them.
  const { stdout, timedOut } = await run("git", args, { env: { ...env, GIT_NO_LAZY_FETCH: "1" }, timeoutMs });
  const changes = stdout.toString().matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0|D\0([^\0]+)\0/g);
  return {
    moves: [...changes].map(([, from, to, deleted = ""]) => (from ? [from, to] : [deleted])),
    isWhole: !timedOut,
  };
}
