import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, WikiSkillError } from "../model/errors.ts";

/** A live holder keeps its lock fresh, so one this old belongs to a process that died. */
const STALE_MS = 8000;
const PATIENCE_MS = 120_000;

/** Runs `work` while no other process holds the lock called `name` in this root. */
export async function withLock<Result>(
  { root, signal }: { root: string; signal?: AbortSignal },
  name: string,
  work: () => Promise<Result>,
  patienceMs = PATIENCE_MS,
): Promise<Result> {
  const { default: lockfile } = await import("proper-lockfile");
  // Refs move by compare and swap, so a lock lost while a laptop slept costs only repeated work.
  const options = { realpath: false, stale: STALE_MS, onCompromised: (): void => {} };
  // The library's own retries cannot be aborted, and an unloading host must not be kept waiting.
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const release = await lockfile.lock(join(root, name), options).catch((error: unknown) => {
      if (codeOf(error) !== "ELOCKED") throw error;
    });
    if (release) return work().finally(() => release().catch(() => {}));
    if (Date.now() >= deadline)
      throw new WikiSkillError("busy", `Another WikiSkill process is still busy with ${name}. Try again.`);
    await sleep(50, undefined, { signal });
  }
}

/** Whether a live process holds that lock now. */
export function isLocked(root: string, name: string): boolean {
  const stats = statSync(join(root, `${name}.lock`), { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs < STALE_MS;
}
