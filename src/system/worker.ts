import { spawn } from "node:child_process";
import { join } from "node:path";
import { WikiSkillError } from "../model/errors.ts";
import { isLocked } from "./lock.ts";
import { run } from "./process.ts";

/** Held by the one detached sync that waits for its turn. */
export const NEXT_SYNC_LOCK = "next-sync";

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

/** Starts a sync that outlives this process. However silent the remote, one is at work and one waiting, at most. */
export async function startSync(
  root: string,
  options: { packageDir: string; env: NodeJS.ProcessEnv },
): Promise<void> {
  if (isLocked(root, NEXT_SYNC_LOCK)) return;
  const { packageDir, env } = options;
  if (process.platform === "win32") return void startDetached("sync-soon", root, options);
  // Copilot CLI ends all of its server's descendants when it exits. A shell that exits at once leaves it none.
  const job = [
    process.execPath,
    join(packageDir, "dist", "worker.js"),
    JSON.stringify({ task: "sync-soon", root, packageDir }),
  ];
  const shell = spawn("/bin/sh", ["-c", '"$@" &', "sh", ...job], {
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    cwd: packageDir,
    detached: true,
    stdio: "ignore",
  });
  await new Promise((resolve) => shell.once("exit", resolve).once("error", resolve));
}

/** Starts a job that outlives this process. Resolves when the job ends, should this process last that long. */
export function startDetached(
  task: "sync-soon" | "index",
  root: string,
  options: { packageDir: string; env: NodeJS.ProcessEnv },
): Promise<void> {
  return startScript("worker.js", [JSON.stringify({ task, root, packageDir: options.packageDir })], options);
}

/** The same, for any program in `dist`. */
export function startScript(
  script: string,
  args: readonly string[],
  { packageDir, env }: { packageDir: string; env: NodeJS.ProcessEnv },
): Promise<void> {
  const child = spawn(process.execPath, [join(packageDir, "dist", script), ...args], {
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    // On Windows, a process keeps its folder from being deleted.
    cwd: packageDir,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  child.unref();
  return new Promise((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
}

/** Starts one of WikiSkill's own commands, which outlives this process. Resolves once it has been given its input. */
export function startCommand(
  args: readonly string[],
  input: string,
  { packageDir, env }: { packageDir: string; env: NodeJS.ProcessEnv },
): Promise<void> {
  const child = spawn(process.execPath, [join(packageDir, "dist", "cli.js"), ...args], {
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  return new Promise((resolve) => {
    child.once("error", () => resolve());
    child.stdin.on("error", () => resolve()).end(input, resolve);
  });
}

/** Has the reviewer do the work that waits for this agent, in a process that outlives this one and has its environment. */
export function startReviewer(
  agent: string,
  { packageDir, env }: { packageDir: string; env: NodeJS.ProcessEnv },
): void {
  const args = [join(packageDir, "dist", "cli.js"), "reviewer", "run", agent];
  spawn(process.execPath, args, { env, cwd: packageDir, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", () => {})
    .unref();
}
