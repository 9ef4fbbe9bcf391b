import { randomBytes } from "node:crypto";
import {
  closeSync,
  createReadStream,
  existsSync,
  fsync,
  lstatSync,
  mkdirSync,
  openSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { SourceFile } from "../model/entries.ts";
import { codeOf, invalidInput, messageOf, WikiSkillError } from "../model/errors.ts";
import { overLimit } from "../model/limits.ts";
import { figure } from "../model/text.ts";
import type { SkillFile } from "../rules/skills/files.ts";

const RENAME_ATTEMPTS = 6;

/** For `.catch`: a missing file is undefined, and any other fault still throws. */
export function unlessMissing(error: unknown): undefined {
  if (codeOf(error) === "ENOENT") return undefined;
  throw error;
}

/** Differs whenever the file does, and is "" if there is none. It takes microseconds, so every read can afford it. */
export function fingerprintOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : "";
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return "";
    throw error;
  }
}

export function scratchName(): string {
  return `${randomBytes(8).toString("hex")}.tmp`;
}

export function scratchFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), "wikiskill-"));
}

export async function withScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await scratchFolder();
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

export async function namesIn(dir: string): Promise<string[]> {
  return ((await readdir(dir).catch(unlessMissing)) ?? []).sort();
}

/** On Windows a scanner or indexer often holds a file for a moment. */
export async function move(from: string, to: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (attempt === RENAME_ATTEMPTS || !["EPERM", "EBUSY"].includes(codeOf(error) ?? "")) throw error;
      await sleep(10 * 2 ** attempt);
    }
  }
}

/** Only the flush can be slow, so only it leaves this thread. */
async function flushing(fd: number, write: () => void = () => {}): Promise<void> {
  try {
    write();
    await promisify(fsync)(fd);
  } finally {
    closeSync(fd);
  }
}

async function writeFlushed(path: string, content: string | Uint8Array, mode: number): Promise<void> {
  mkdirSync(dirname(path), { recursive: true });
  const fd = openSync(path, "wx", mode);
  await flushing(fd, () => writeFileSync(fd, content));
}

/** Writes files that must not exist yet. Their paths have been checked. */
export async function writeFiles(dir: string, files: readonly SkillFile[]): Promise<void> {
  await mkdir(dir, { recursive: true });
  for (const { path, bytes, executable } of files)
    await writeFlushed(join(dir, path), bytes, executable ? 0o777 : 0o666);
}

/** After this, a power cut leaves the new file; during it, the old file or the new, never a part. */
export async function writeDurably(path: string, content: string | Uint8Array, mode = 0o600): Promise<void> {
  const scratch = join(dirname(path), scratchName());
  try {
    await writeFlushed(scratch, content, mode);
    await move(scratch, path);
  } catch (error) {
    await rm(scratch, { force: true }).catch(() => {});
    throw error;
  }
  // Windows cannot flush a folder, and journals the rename by itself.
  if (process.platform !== "win32") await flushing(openSync(dirname(path), "r"));
}

/** Reads `root/path`, or says why not. An oversized file is not read at all. */
export async function readSource(root: string, path: string, limit: number): Promise<SourceFile> {
  try {
    const { size } = await stat(join(root, path));
    return size > limit
      ? { path, reason: overLimit(size, "bytes", limit) }
      : { path, bytes: await readFile(join(root, path)) };
  } catch (error) {
    const known: Record<string, string> = { ENOENT: "does not exist", EISDIR: "is a folder, not a file" };
    return { path, reason: known[codeOf(error) ?? ""] ?? `cannot be read (${messageOf(error)})` };
  }
}

/** Reads a file that the user named, or a stream, giving up as soon as it passes the limit. */
export async function readInput(source: string | Readable, limit: number): Promise<Uint8Array> {
  // A pipe or a device does not say how long it is.
  if (typeof source === "string" && (await isEndless(source)))
    return readInput(createReadStream(source), limit);
  if (typeof source === "string") {
    const file = await readSource("", source, limit);
    if ("reason" in file) throw invalidInput(`${source} ${file.reason}.`);
    return file.bytes;
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > limit)
      throw new WikiSkillError("too-large", `The input has over ${figure(limit)} bytes, which is the limit.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function isEndless(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

export interface Listing {
  /** Relative to the root, with forward slashes, in order. */
  files: string[];
  /** Never followed. */
  links: string[];
}

export async function walk(
  root: string,
  folder = "",
  skip: (name: string) => boolean = () => false,
): Promise<Listing> {
  const listing: Listing = { files: [], links: [] };
  const visit = async (current: string): Promise<void> => {
    const entries = await readdir(join(root, current), { withFileTypes: true }).catch(unlessMissing);
    for (const entry of entries ?? []) {
      const path = current ? `${current}/${entry.name}` : entry.name;
      if (skip(entry.name)) continue;
      if (entry.isDirectory()) await visit(path);
      else if (entry.isFile()) listing.files.push(path);
      else listing.links.push(path);
    }
  };
  await visit(folder);
  return { files: listing.files.sort(), links: listing.links.sort() };
}

export async function kindOf(path: string): Promise<"folder" | "file" | undefined> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return undefined;
  return stats.isDirectory() ? "folder" : "file";
}

/** With links followed. A path that does not exist stays as it is. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}

/** A file itself, and no link to one. */
export function isPlainFile(path: string): boolean {
  return existsSync(path) && lstatSync(path).isFile();
}
