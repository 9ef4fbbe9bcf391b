// How a hook reaches a running server: a Unix socket, or on Windows a named pipe. Each server has an entry in the
// root's `run` folder, which only its user can open. Every hook loads this file, so it imports next to nothing.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { BUILD } from "../model/build.ts";

/** macOS allows a socket's path 103 bytes, and Linux 107. */
const ADDRESS_BYTES = 103;
/** A server that takes longer is stuck, or was suspended with its agent. */
const GREETING_MS = 500;

export interface Listener {
  name: string;
  build: string;
  /** The agent that started the server. */
  parent: number;
  pid: number;
}

export function channelFolder(root: string): string {
  return join(root, "run");
}

export function ownListenerName(nonce: string): string {
  return [BUILD, process.ppid, process.pid, nonce].join("-");
}

/** None, if anyone else could have put an entry there. */
export function listenersIn(folder: string): Listener[] {
  try {
    if (!isPrivate(folder)) return [];
    return readdirSync(folder).map((name) => {
      const [build = "", parent, pid] = name.split("-");
      return { name, build, parent: Number(parent), pid: Number(pid) };
    });
  } catch {
    return [];
  }
}

/** Whether a server of this very build is running. */
export function hasServer(root: string): boolean {
  return serversIn(channelFolder(root)).length > 0;
}

function serversIn(folder: string): Listener[] {
  return listenersIn(folder).filter(({ build, pid }) => build === BUILD && isRunning(pid));
}

/** Whether only killed servers have entries. A process id cannot tell, since nobody may have reaped the process. */
export async function hasOnlyDeadServers(root: string): Promise<boolean> {
  const folder = channelFolder(root);
  const refuses = ({ name }: Listener): Promise<boolean> =>
    new Promise((resolve) => {
      const socket = withAddress(folder, name, (path) => connect(path));
      socket.on("error", () => resolve(true));
      socket.once("connect", () => {
        socket.destroy();
        resolve(false);
      });
    });
  const refusals = await Promise.all(listenersIn(folder).map(refuses));
  return refusals.length > 0 && refusals.every(Boolean);
}

/** On Windows the folder has the access rules of the user's profile, and only a pipe's owner may write to it. */
export function isPrivate(folder: string): boolean {
  if (!process.getuid) return true;
  const { uid, mode } = statSync(folder);
  return uid === process.getuid() && (mode & 0o077) === 0;
}

/** False for another user's process too. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** `use` must bind or connect at once: a path that is too long is given relative to its folder. */
export function withAddress<Result>(folder: string, name: string, use: (address: string) => Result): Result {
  if (process.platform === "win32") return use(`\\\\.\\pipe\\wikiskill-${name}`);
  const path = join(folder, name);
  if (Buffer.byteLength(path) <= ADDRESS_BYTES) return use(path);
  const before = process.cwd();
  process.chdir(folder);
  try {
    return use(`./${name}`);
  } finally {
    process.chdir(before);
  }
}

/** Connects to a server of this very build: the one that this process's agent started, or else the first to greet. */
export async function connectToServer(root: string): Promise<Socket | undefined> {
  const folder = channelFolder(root);
  const fitting = serversIn(folder);
  const lineage = fitting.length > 1 ? ownLineage() : [];
  const own = fitting.filter(({ parent }) => lineage.includes(parent));
  const candidates = own.length > 0 ? own : fitting;
  if (candidates.length === 0) return undefined;

  return new Promise((resolve) => {
    const pending = new Set(candidates.map(({ name }) => withAddress(folder, name, (path) => connect(path))));
    const choose = (chosen?: Socket): void => {
      clearTimeout(timer);
      for (const socket of pending) if (socket !== chosen) socket.destroy();
      pending.clear();
      resolve(chosen);
    };
    // On a busy machine a timer runs before input that has long been waiting.
    const timer = setTimeout(() => setImmediate(choose), GREETING_MS);
    for (const socket of pending) {
      socket.once("data", () => choose(socket)).on("error", () => {});
      socket.once("close", () => {
        if (pending.delete(socket) && pending.size === 0) choose();
      });
    }
  });
}

/** The agent is this process, for a plugin, or its parent. On Linux a shell may stand between them. */
function ownLineage(): number[] {
  try {
    const grandparent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${process.ppid}/status`, "utf8"))?.[1];
    return [process.pid, process.ppid, Number(grandparent)];
  } catch {
    return [process.pid, process.ppid];
  }
}

/** Each side sends one line at a time, and then waits. Undefined if the other side has gone. */
export function nextLine(socket: Socket): Promise<string | undefined> {
  if (socket.destroyed) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      if (chunk.at(-1) !== 0x0a) return;
      socket.off("data", take);
      resolve(Buffer.concat(chunks).toString().slice(0, -1));
    };
    socket.on("data", take).once("close", () => resolve(undefined));
  });
}
