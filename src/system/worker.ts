import { spawn } from "node:child_process";
import { join } from "node:path";
import { WikiSkillError } from "../model/errors.ts";
import { run } from "./process.ts";

/** Hands a job to dist/worker.js, and returns its answer. Whatever the job costs, it does not cost the host. */
export async function runInWorker<Answer>(
  job: object,
  { packageDir, env, signal }: { packageDir: string; env: NodeJS.ProcessEnv; signal?: AbortSignal },
): Promise<Answer> {
  const { code, stdout, stderr } = await run(process.execPath, [join(packageDir, "dist", "worker.js")], {
    // In a desktop app, `execPath` is Electron.
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    input: JSON.stringify(job),
    signal,
  });
  if (code !== 0)
    throw new WikiSkillError("store-unreadable", stderr.trim() || "The worker process was ended.");
  return JSON.parse(stdout.toString());
}

/** Starts a job that outlives this process. Resolves when the job ends, should this process last that long. */
export function startDetached(
  task: "sync" | "index",
  root: string,
  { packageDir, env }: { packageDir: string; env: NodeJS.ProcessEnv },
): Promise<void> {
  const job = JSON.stringify({ task, root, packageDir });
  const child = spawn(process.execPath, [join(packageDir, "dist", "worker.js"), job], {
    env,
    // On Windows, a process keeps its folder from being deleted.
    cwd: packageDir,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  child.unref();
  return new Promise((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
}
