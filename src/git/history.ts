import type { Author } from "./commits.ts";
import { type Difference, parseDifferences } from "./objects.ts";
import { git, gitFailure, type Repo, tryGit } from "./run.ts";

/** The end of the year 9999. A commit may claim a later time, which has no four-digit year. */
const LATEST_SECONDS = 253_402_300_799;

export interface LoggedCommit {
  oid: string;
  parents: string[];
  author: Author;
  at: string;
  message: string;
  /** Within the paths asked for. Empty for a merge. */
  changes: Difference[];
}

/** The commits of a revision range that touch `paths`, parents before children, on every line of history. */
export async function log(
  repo: Repo,
  range: readonly string[],
  paths: readonly string[] = [],
): Promise<LoggedCommit[]> {
  // No field can hold a NUL, and no path starts with a slash, so NUL and a slash can only open a commit.
  const format = "--format=%x00/%H%x00%P%x00%an%x00%ae%x00%ct%x00 %B";
  const flags = [
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--root",
    "--full-history",
    "--topo-order",
    "--reverse",
  ];
  const output = (await git(repo, ["log", format, ...flags, ...range, "--", ...paths])).toString();
  const opening = /\0\/([0-9a-f]{40})\0([0-9a-f ]*)\0([^\0]*)\0([^\0]*)\0(\d*)\0 ([^\0]*)\0/g;
  const matches = [...output.matchAll(opening)];
  return matches.map((match, index) => {
    const [header, oid = "", parents = "", name = "", email = "", seconds, message = ""] = match;
    return {
      oid,
      parents: parents.split(" ").filter(Boolean),
      author: { name, email },
      at: new Date(Math.min(Number(seconds), LATEST_SECONDS) * 1000).toISOString(),
      message,
      changes: parseDifferences(output.slice(match.index + header.length, matches[index + 1]?.index)),
    };
  });
}

export async function lastCommitTitled(
  repo: Repo,
  tip: string,
  subject: string,
): Promise<{ oid: string; time: number } | undefined> {
  const output = await git(repo, ["log", "-1", "--format=%H %ct", `--grep=^${subject}$`, tip]);
  const [oid, seconds] = output.toString().trim().split(" ");
  return oid ? { oid, time: Number(seconds) * 1000 } : undefined;
}

/** Undefined if the commits share no history, or if either is not in the repository. */
export async function mergeBase(repo: Repo, a: string, b: string): Promise<string | undefined> {
  const args = ["merge-base", a, b];
  const finished = await tryGit(repo, args);
  if (finished.code === 0) return finished.stdout.toString().trim();
  if (finished.code === 1 || /Not a valid (commit|object) name/.test(finished.stderr)) return undefined;
  throw gitFailure(repo, args, finished);
}

export async function isAncestor(repo: Repo, ancestor: string | undefined, tip: string): Promise<boolean> {
  return ancestor !== undefined && (await mergeBase(repo, ancestor, tip)) === ancestor;
}

export async function patchBetween(
  repo: Repo,
  from: string,
  to: string,
  paths: readonly string[] = [],
): Promise<string> {
  return (await git(repo, ["diff-tree", "-p", "-r", from, to, "--", ...paths])).toString();
}
