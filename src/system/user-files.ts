// Files that belong to the user: each keeps its bytes, its mode, and any link that leads to it.

import { isUtf8 } from "node:buffer";
import { existsSync, lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { chmod, readFile, rm, rmdir, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import which from "which";
import { fieldsOf, stringOf } from "../model/collections.ts";
import { invalidInput } from "../model/errors.ts";
import { jsonOrNothing } from "../model/text.ts";
import { realPath, unlessMissing, writeDurably } from "./disk.ts";

/** With any byte order mark. Undefined if there is no such file. */
export async function readUserFile(path: string): Promise<string | undefined> {
  const bytes = await readFile(path).catch(unlessMissing);
  if (!bytes) return undefined;
  if (!isUtf8(bytes)) throw invalidInput("is not UTF-8 text");
  return bytes.toString();
}

export async function writeUserFile(path: string, text: string, newMode?: number): Promise<void> {
  const target = targetOf(path);
  const mode = (await stat(target).catch(unlessMissing))?.mode;
  await writeDurably(target, text, newMode);
  if (mode !== undefined) await chmod(target, mode);
}

/** Where a path leads, even through a link whose file does not exist yet. Throws if links lead in a circle. */
export function targetOf(path: string): string {
  if (statSync(path, { throwIfNoEntry: false }) || dirname(path) === path) return realPath(path);
  const folder = targetOf(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? targetOf(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** The path itself and the folders above it, as far as they do not exist. */
export function missingAlong(path: string): string[] {
  return existsSync(path) ? [] : [path, ...missingAlong(dirname(path))];
}

/** Of these files and folders, removes those that hold nothing. */
export async function removeEmpty(paths: readonly string[]): Promise<void> {
  for (const path of paths.toSorted((a, b) => b.length - a.length)) {
    const stats = await stat(path).catch(unlessMissing);
    if (stats?.isDirectory()) await rmdir(path).catch(() => {});
    else if (stats?.size === 0) await rm(path);
  }
}

export async function findProgram(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return (await findPrograms(name, env))[0];
}

/** In the order of PATH. */
export async function findPrograms(name: string, env: NodeJS.ProcessEnv): Promise<readonly string[]> {
  return (await which(name, { path: env.PATH ?? env.Path, nothrow: true, all: true })) ?? [];
}

export function packageNameIn(folder: string): string | undefined {
  const manifest = join(folder, "package.json");
  return existsSync(manifest)
    ? stringOf(fieldsOf(jsonOrNothing(readFileSync(manifest, "utf8"))).name)
    : undefined;
}
