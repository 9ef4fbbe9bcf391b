import { readFileSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, WikiSkillError } from "../model/errors.ts";
import { fingerprintOf, unlessMissing } from "../system/disk.ts";
import { git, gitFailure, type Repo, tryGit } from "./run.ts";

/** git holds a ref's lock for milliseconds. One this old was left by a killed process. */
const STALE_LOCK_MS = 5000;
const ATTEMPTS = 12;

export function remoteRef(branch: string): string {
  return `refs/remotes/origin/${branch}`;
}

/** Reads git's ref files directly: every read of the store needs its tips, and a process costs 7 ms. */
export async function readRefs(repo: Repo, ...refs: string[]): Promise<(string | undefined)[]> {
  const textOf = (name: string): string | undefined => {
    const path = join(repo.dir, name);
    try {
      // Some refs are usually absent, and a throw costs more than a look.
      return fingerprintOf(path) ? readFileSync(path, "latin1") : undefined;
    } catch (error) {
      return codeOf(error) === "EISDIR" ? undefined : unlessMissing(error);
    }
  };
  // Loose first: packing writes a ref into packed-refs before it removes the loose one.
  const loose = refs.map(textOf);
  const packedText = loose.includes(undefined) ? textOf("packed-refs") : undefined;
  const packed = packedText?.split("\n") ?? [];
  return refs.map((ref, index) => {
    const tip = loose[index]?.trim() ?? packed.find((line) => line.endsWith(` ${ref}`))?.split(" ")[0];
    if (tip === undefined || /^[0-9a-f]{40}$/.test(tip)) return tip;
    throw new WikiSkillError(
      "store-unreadable",
      `${join(repo.dir, ref)} is a broken ref. Run \`wikiskill doctor --repair\`.`,
    );
  });
}

export async function readRef(repo: Repo, ref: string): Promise<string | undefined> {
  return (await readRefs(repo, ref))[0];
}

/** Compare and swap. False means that another process moved the ref first. */
export async function moveRef(
  repo: Repo,
  ref: string,
  to: string,
  from: string | undefined,
): Promise<boolean> {
  const args = ["update-ref", ref, to, from ?? ""];
  for (;;) {
    const finished = await tryGit(repo, args);
    if (finished.code === 0) return true;
    if (/but expected|already exists|unable to resolve reference '[^']*'$/m.test(finished.stderr))
      return false;
    if (!(await outwaitLock(finished.stderr))) throw gitFailure(repo, args, finished);
  }
}

/** If git complained of a lock file, waits a little, removes the file once it is stale, and says to try again. */
export async function outwaitLock(stderr: string): Promise<boolean> {
  const lock = /Unable to create '(.+\.lock)': File exists/.exec(stderr)?.[1];
  if (!lock) return false;
  const stats = await stat(lock).catch(() => undefined);
  const age = stats ? Date.now() - stats.mtimeMs : 0;
  if (Math.abs(age) > STALE_LOCK_MS) await rm(lock, { force: true });
  else await sleep(100);
  return true;
}

/** Builds on a ref's tip and moves it, starting over if someone else got there first. */
export async function advanceRef(
  repo: Repo,
  ref: string,
  build: (tip: string | undefined) => Promise<string | undefined>,
): Promise<string | undefined> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const tip = await readRef(repo, ref);
    const next = await build(tip);
    if (next === undefined || next === tip) return tip;
    if (await moveRef(repo, ref, next, tip)) return next;
    await sleep(Math.random() * 20 * 1.5 ** attempt);
  }
  throw new WikiSkillError("busy", `Other processes keep changing ${join(repo.dir, ref)}. Try again.`);
}

export async function pointHead(repo: Repo, ref: string): Promise<void> {
  await git(repo, ["symbolic-ref", "HEAD", ref]);
}
