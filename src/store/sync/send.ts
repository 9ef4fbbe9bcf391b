import type { NewCommit } from "../../git/commits.ts";
import { writeCommits } from "../../git/commits.ts";
import { PushRefused } from "../../git/refusals.ts";
import type { Repo } from "../../git/run.ts";
import type { Remote } from "../../git/transport.ts";
import { push } from "../../git/transport.ts";

export interface RefusedFile {
  path: string;
  reason: string;
}

export interface Sending {
  repo: Repo;
  remote: Remote;
  branch: string;
}

export interface Sent {
  /** What the remote's branch is at now. */
  tip: string;
  paths: string[];
  refused: RefusedFile[];
  /** Someone else pushed meanwhile, so the rest waits for another attempt. */
  wasOvertaken: boolean;
}

/** After this many refusals with no reason that is known, and no success, the server refuses everything. */
const BLIND_ATTEMPTS = 6;

/** Pushes commits on top of `base`. What is refused is halved until only the files at fault are left out. */
export async function sendInParts(
  { repo, remote, branch }: Sending,
  base: string,
  parts: readonly NewCommit[][],
): Promise<Sent> {
  const sent: Sent = { tip: base, paths: [], refused: [], wasOvertaken: false };
  const waiting = parts.filter((part) => pathsIn(part).length > 0);
  let refusals = 0;
  for (let part = waiting.shift(); part && !sent.wasOvertaken; part = waiting.shift()) {
    const tip = (await writeCommits(repo, sent.tip, part)) ?? sent.tip;
    const paths = pathsIn(part);
    try {
      sent.wasOvertaken = !(await push(repo, remote, tip, branch));
      if (sent.wasOvertaken) break;
      sent.tip = tip;
      sent.paths.push(...paths);
    } catch (error) {
      if (!mayConcernAPart(error)) throw error;
      const isBlind = error.why === "unknown" && sent.paths.length === 0;
      if (isBlind && (++refusals >= BLIND_ATTEMPTS || (paths.length === 1 && waiting.length === 0)))
        throw error;
      if (paths.length > 1) waiting.push(...halvesOf(part, paths));
      else sent.refused.push(...paths.map((path) => ({ path, reason: error.message })));
    }
  }
  return sent;
}

export function mayConcernAPart(error: unknown): error is PushRefused {
  return error instanceof PushRefused && (error.why === "content" || error.why === "unknown");
}

/** The same commits, with only some of their files. */
export function narrowed(commits: readonly NewCommit[], isWanted: (path: string) => boolean): NewCommit[] {
  return commits.map((commit) => ({
    ...commit,
    changes: commit.changes.filter(({ path }) => isWanted(path)),
  }));
}

export function pathsIn(commits: readonly NewCommit[]): string[] {
  return commits.flatMap(({ changes }) => changes.map(({ path }) => path));
}

function halvesOf(commits: readonly NewCommit[], paths: readonly string[]): NewCommit[][] {
  const first = new Set(paths.slice(0, paths.length >> 1));
  return [narrowed(commits, (path) => first.has(path)), narrowed(commits, (path) => !first.has(path))];
}
