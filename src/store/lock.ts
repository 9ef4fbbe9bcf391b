import { join } from "node:path";
import lockfile from "proper-lockfile";
import { codeOf, WikiSkillError } from "../model/errors.ts";

/** A live holder keeps its lock fresh, so one this old belongs to a process that died. */
const STALE_MS = 8000;
const WAIT = { retries: 480, factor: 1.5, minTimeout: 20, maxTimeout: 250 };

/** Runs `work` while no other process of this store holds the lock called `name`. */
export async function withLock<Result>(
  root: string,
  name: string,
  work: () => Promise<Result>,
): Promise<Result> {
  // Refs move by compare and swap, so a lock lost while a laptop slept costs only repeated work.
  const options = { realpath: false, stale: STALE_MS, retries: WAIT, onCompromised: (): void => {} };
  const release = await lockfile.lock(join(root, name), options).catch((error: unknown) => {
    if (codeOf(error) !== "ELOCKED") throw error;
    throw new WikiSkillError("busy", `Another WikiSkill process is still busy with ${name}. Try again.`);
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}
