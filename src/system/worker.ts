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
