import { spawn } from "node:child_process";
import { WikiSkillError } from "../model/errors.ts";

export interface RunOptions {
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  /** Ends the program when it has printed nothing for this long. */
  silenceMs?: number;
  onStderr?: (text: string) => void;
}

export interface Finished {
  code: number | null;
  stdout: Buffer;
  stderr: string;
  timedOut: boolean;
}

/** Runs a program that can neither prompt nor outlive its abort signal. */
export function run(command: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { env, input, signal, silenceMs, onStderr } = options;
  return new Promise((resolve, reject) => {
    const stopped = (): WikiSkillError =>
      new WikiSkillError("busy", "WikiSkill was stopped before it had finished.");
    if (signal?.aborted) return reject(stopped());
    // In a session of its own, ssh has no terminal to ask a question on.
    const detached = silenceMs !== undefined && process.platform !== "win32";
    const child = spawn(command, args, { env, detached, windowsHide: true });
    const stdout: Buffer[] = [];
    let stderr = "";
    let timedOut = false;

    const end = (): void => {
      try {
        if (detached && child.pid) process.kill(-child.pid);
        else child.kill();
      } catch {
        // It had ended already.
      }
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const giveUp = (): void => {
      timedOut = true;
      end();
    };
    const timer = silenceMs === undefined ? undefined : setTimeout(giveUp, silenceMs);
    signal?.addEventListener("abort", end);

    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
      timer?.refresh();
      onStderr?.(text);
    });
    // A program that exits without reading its input says why by itself.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(stopped());
      else resolve({ code, stdout: Buffer.concat(stdout), stderr, timedOut });
    });
  });
}
