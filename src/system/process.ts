import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { Readable } from "node:stream";
import spawn from "cross-spawn";
import { WikiSkillError } from "../model/errors.ts";

export interface RunOptions {
  env: NodeJS.ProcessEnv;
  input?: string | Uint8Array | Generator<Uint8Array>;
  signal?: AbortSignal;
  /** Ends the program when it has printed nothing for this long. */
  silenceMs?: number;
  /** Ends it, and all that it has started, after this long. */
  timeoutMs?: number;
  cwd?: string;
  shell?: boolean;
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
  const { env, input, signal, silenceMs, timeoutMs, cwd, shell, onStderr } = options;
  const limitMs = timeoutMs ?? silenceMs;
  return new Promise((resolve, reject) => {
    const stopped = (): WikiSkillError =>
      new WikiSkillError("busy", "WikiSkill was stopped before it had finished.");
    if (signal?.aborted) return reject(stopped());
    // In a session of its own, ssh has no terminal to ask a question on.
    const detached = limitMs !== undefined && process.platform !== "win32";
    // The streams are all pipes by default, which the types of cross-spawn do not know.
    const child = spawn(command, args, {
      env,
      cwd,
      shell,
      detached,
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams;
    const stdout: Buffer[] = [];
    let stderr = "";
    let timedOut = false;

    const end = (): void => {
      try {
        if (detached && child.pid) process.kill(-child.pid, timeoutMs === undefined ? "SIGTERM" : "SIGKILL");
        else child.kill();
      } catch {
        // It had ended already.
      }
      child.stdout.destroy();
      child.stderr.destroy();
    };
    const fail = (error: Error): void => {
      reject(error);
      end();
    };
    const giveUp = (): void => {
      timedOut = true;
      end();
    };
    const timer = limitMs === undefined ? undefined : setTimeout(giveUp, limitMs);
    signal?.addEventListener("abort", end);

    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr += text;
      if (silenceMs !== undefined) timer?.refresh();
      onStderr?.(text);
    });
    // A program that exits without reading its input says why by itself.
    child.stdin.on("error", () => {});
    if (typeof input === "object" && "next" in input)
      Readable.from(input).on("error", fail).pipe(child.stdin);
    else child.stdin.end(input);
    // What an agent leaves running, such as a server, would hold the pipes open and spoil the next run.
    if (timeoutMs !== undefined) child.on("exit", () => setTimeout(end, 100));
    child.on("error", reject).on("close", (code) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(stopped());
      else resolve({ code, stdout: Buffer.concat(stdout), stderr, timedOut });
    });
  });
}
