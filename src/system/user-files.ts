// Files that belong to the user: each keeps its bytes, its mode, and any link that leads to it.

import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { chmod, readFile, rm, rmdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import which from "which";
import { invalidInput } from "../model/errors.ts";
import { realPath, unlessMissing, writeDurably } from "./disk.ts";

/** With any byte order mark. Undefined if there is no such file. */
export async function readUserFile(path: string): Promise<string | undefined> {
  const bytes = await readFile(path).catch(unlessMissing);
  if (!bytes) return undefined;
  if (!isUtf8(bytes)) throw invalidInput("is not UTF-8 text");
  return bytes.toString();
}

export async function writeUserFile(path: string, text: string): Promise<void> {
  const target = realPath(path);
  const mode = (await stat(target).catch(unlessMissing))?.mode;
  await writeDurably(target, text);
  if (mode !== undefined) await chmod(target, mode);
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
  return (await which(name, { path: env.PATH ?? env.Path, nothrow: true })) ?? undefined;
}
