import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { WikiSkillError } from "../model/errors.ts";
import { withoutCredentials } from "../model/remote.ts";
import { withScratchFolder } from "../system/disk.ts";
import type { Finished } from "../system/process.ts";
import { lookUp } from "./objects.ts";
import { outwaitLock, readRef, remoteRef } from "./refs.ts";
import { PushRefused, refusalIn } from "./refusals.ts";
import { complaintIn, gitAsUser, type Repo } from "./run.ts";

export interface Remote {
  url: string;
  timeoutSeconds: number;
  onProgress?: (text: string) => void;
}

const SHA_256 =
  "is a SHA-256 repository, and WikiSkill needs SHA-1. Create it with `git init --object-format=sha1`";
const PUSH_ATTEMPTS = 7;
const BRANCH_MOVED =
  /^\[rejected\]|cannot lock ref|failed to (update ref|lock)|incorrect old value|already exists/;
const FETCH = ["fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];

async function runOnRemote(repo: Repo, remote: Remote, args: readonly string[]): Promise<Finished> {
  for (;;) {
    const finished = await gitAsUser(args.includes("clone") ? args : ["--git-dir", repo.dir, ...args], {
      env: repo.env,
      signal: repo.signal,
      silenceMs: remote.timeoutSeconds * 1000,
      onStderr: (text) => {
        const progress = text.match(/[A-Z][a-z]+ (objects|deltas): +\d+%/g)?.at(-1);
        if (progress) remote.onProgress?.(progress);
      },
    });
    // Only a fetch takes locks here. Those that a push reports are the remote's.
    if (finished.code === 0 || args[0] !== "fetch" || !(await outwaitLock(finished.stderr))) return finished;
  }
}

function unreachable(remote: Remote, { stderr, timedOut }: Finished): WikiSkillError {
  const cause = timedOut ? `it was silent for ${remote.timeoutSeconds} s` : complaintIn(stderr);
  return new WikiSkillError(
    "remote-unreachable",
    `Cannot reach ${withoutCredentials(remote.url)}: ${cause}. Check that \`git ls-remote\` works on it without a prompt.`,
  );
}

function unusable(remote: Remote, reason: string): WikiSkillError {
  return new WikiSkillError("refused", `${withoutCredentials(remote.url)} ${reason}.`);
}

async function askRemote(repo: Repo, remote: Remote, args: readonly string[]): Promise<string> {
  const finished = await runOnRemote(repo, remote, args);
  if (finished.code !== 0) throw unreachable(remote, finished);
  return finished.stdout.toString();
}

export async function fetchBranches(repo: Repo, remote: Remote): Promise<void> {
  const finished = await runOnRemote(repo, remote, [
    ...FETCH,
    "--prune",
    "--",
    remote.url,
    `+refs/heads/*:${remoteRef("*")}`,
  ]);
  // git only warns of this, and exits with 0.
  if (/shallow roots/.test(finished.stderr))
    throw unusable(
      remote,
      "is a shallow clone, and approval needs its whole history. Run `git fetch --unshallow` in it",
    );
  if (/mismatched algorithms|object format/.test(finished.stderr)) throw unusable(remote, SHA_256);
  if (finished.code !== 0) throw unreachable(remote, finished);
}

/** Fetches one branch of a remote that this store has not joined, leaving the joined one's refs alone. */
export async function peekBranch(repo: Repo, remote: Remote, branch: string): Promise<string | undefined> {
  const ref = "refs/wikiskill/peek";
  const { code } = await runOnRemote(repo, remote, [
    ...FETCH,
    "--",
    remote.url,
    `+refs/heads/${branch}:${ref}`,
  ]);
  return code === 0 ? readRef(repo, ref) : undefined;
}

/** A squash or rebase leaves a pull request's head on no branch, but GitHub keeps a ref to it. */
export async function fetchPullHead(
  repo: Repo,
  remote: Remote,
  pull: { number: number; head: string },
): Promise<void> {
  const [present] = await lookUp(repo, [pull.head]);
  const ref = `refs/pull/${pull.number}/head`;
  if (!present) await askRemote(repo, remote, [...FETCH, "--", remote.url, `+${ref}:${ref}`]);
}

/** The remote's default branch, which need not exist yet. */
export async function defaultBranch(repo: Repo, remote: Remote): Promise<string> {
  const listing = await askRemote(repo, remote, [
    "ls-remote",
    "--symref",
    "--",
    remote.url,
    "HEAD",
    "refs/heads/*",
  ]);
  if (/^[0-9a-f]{64}\t/m.test(listing)) throw unusable(remote, SHA_256);
  const branches = [...listing.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, branch]) => branch);
  const named = /^ref: refs\/heads\/(\S+)\tHEAD/m.exec(listing)?.[1];
  const existing = named ?? ["main", "master"].find((branch) => branches.includes(branch)) ?? branches[0];
  if (existing) return existing;

  // Only a clone is told the unborn branch of an empty repository.
  return withScratchFolder(async (scratch) => {
    const clone = ["clone", "--bare", "--template=", "--", remote.url, scratch];
    await askRemote(repo, remote, ["-c", "init.defaultBranch=main", ...clone]);
    return (await readFile(join(scratch, "HEAD"), "utf8")).trim().replace("ref: refs/heads/", "");
  });
}

/**
 * False means that the branch moved meanwhile. It forces only with a `lease`: the commit that the
 * branch must still be at, or "" if it must not exist. A `commit` of "" deletes the branch.
 */
export async function push(
  repo: Repo,
  remote: Remote,
  commit: string,
  branch: string,
  lease?: string,
): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const flags = [
    "--porcelain",
    "--progress",
    "--no-verify",
    "--no-signed",
    "--no-follow-tags",
    "--recurse-submodules=no",
  ];
  if (lease !== undefined) flags.push(`--force-with-lease=${ref}:${lease}`);
  const finished = await runOnRemote(repo, remote, ["push", ...flags, "--", remote.url, `${commit}:${ref}`]);
  if (finished.code === 0) return true;

  const rejection = /^!\t\S+\t(\[(?:remote )?rejected\].*)$/m.exec(finished.stdout.toString())?.[1];
  if (rejection && BRANCH_MOVED.test(rejection)) return false;
  if (/hash algorithm/.test(finished.stderr)) throw unusable(remote, SHA_256);
  const said = refusalIn(rejection, finished.stderr);
  throw said === undefined ? unreachable(remote, finished) : new PushRefused(remote.url, branch, said);
}

/** Repeats an attempt that ends in a push until the push lands, backing off with jitter. */
export async function untilPushed(
  repo: Repo,
  attempt: (isRetry: boolean) => Promise<boolean>,
): Promise<void> {
  for (let tries = 0; tries < PUSH_ATTEMPTS; tries++) {
    if (tries > 0) await sleep((0.5 + Math.random()) * 100 * 2 ** tries, undefined, { signal: repo.signal });
    if (await attempt(tries > 0)) return;
  }
  throw new WikiSkillError(
    "busy",
    `Others pushed first ${PUSH_ATTEMPTS} times in a row. Nothing is lost; try again.`,
  );
}

/** A forge keeps a ref for every pull request, whatever becomes of its branch. */
export async function pullNumbers(repo: Repo, remote: Remote): Promise<number[]> {
  const listing = await askRemote(repo, remote, ["ls-remote", "--", remote.url, "refs/pull/*/head"]);
  return [...listing.matchAll(/\trefs\/pull\/(\d+)\/head$/gm)].map(([, number]) => Number(number));
}
