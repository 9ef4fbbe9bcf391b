// Processes that outlive the one that starts them.

import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { isLocked } from "./lock.ts";

/** Held by the one detached sync that waits for its turn. */
export const NEXT_SYNC_LOCK = "next-sync";

interface Starter {
  packageDir: string;
  env: NodeJS.ProcessEnv;
}

/** However silent the remote, one sync is at work and one waiting, at most. */
export async function startSync(root: string, starter: Starter): Promise<void> {
  if (isLocked(root, NEXT_SYNC_LOCK)) return;
  await startScript("worker.js", [jobOf("sync-soon", root, starter)], starter);
}

/** Resolves when the index is built, should this process last that long. */
export function startIndexing(root: string, starter: Starter): Promise<void> {
  const args = [scriptPath("worker.js", starter), jobOf("index", root, starter)];
  const worker = detach(process.execPath, args, starter);
  worker.unref();
  return endOf(worker);
}

/** Has the reviewer do the work that waits for this agent, with this process's environment. */
export function startReviewer(agent: string, starter: Starter): void {
  detach(process.execPath, [scriptPath("cli.js", starter), "reviewer", "run", agent], starter).unref();
}

/** Starts a program in `dist` that is nobody's child. Resolves once it is on its way. */
export async function startScript(script: string, args: readonly string[], starter: Starter): Promise<void> {
  const forNode = [scriptPath(script, starter), ...args];
  if (process.platform === "win32") detach(process.execPath, forNode, starter).unref();
  // Copilot CLI ends all of its server's descendants when it exits. A shell that exits at once leaves it none.
  else await endOf(detach("/bin/sh", ["-c", '"$@" &', "sh", process.execPath, ...forNode], starter));
}

/** Starts one of WikiSkill's own commands, in this process's folder. Resolves once it has been given its input. */
export function startCommand(args: readonly string[], input: string, starter: Starter): Promise<void> {
  const child = spawn(process.execPath, [scriptPath("cli.js", starter), ...args], {
    env: starter.env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  return new Promise((resolve) => {
    child.once("error", () => resolve());
    child.stdin.on("error", () => resolve()).end(input, resolve);
  });
}

function detach(program: string, args: readonly string[], { packageDir, env }: Starter): ChildProcess {
  const child = spawn(program, args, {
    // In a desktop app, `execPath` is Electron.
    env: { ...env, ELECTRON_RUN_AS_NODE: "1" },
    // On Windows, a process keeps its folder from being deleted.
    cwd: packageDir,
    detached: true,
    stdio: "ignore",
    windowsHide: true,
  });
  // Whatever cannot start now is started again at the next occasion.
  return child.on("error", () => {});
}

function endOf(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
}

function scriptPath(script: string, { packageDir }: Starter): string {
  return join(packageDir, "dist", script);
}

function jobOf(task: "sync-soon" | "index", root: string, { packageDir }: Starter): string {
  return JSON.stringify({ task, root, packageDir });
}
