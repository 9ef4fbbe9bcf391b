import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { matchesWildcard } from "../rules/guard/paths.ts";

// What the guard reads from the disk. DSH asks it synchronously, so most of this is synchronous too.

const IGNORES_CASE = process.platform === "win32" || process.platform === "darwin";

/** One spelling for each place, whether or not it exists yet. */
export function locate(path: string, followLast = true): string {
  const real = (current: string): string => {
    try {
      return realpathSync.native(current);
    } catch {
      return dirname(current) === current ? current : join(real(dirname(current)), basename(current));
    }
  };
  const full = resolve(path);
  const resolved = followLast ? real(full) : join(real(dirname(full)), basename(full));
  return IGNORES_CASE ? resolved.toLowerCase() : resolved;
}

/** It stops counting at `atMost`, and follows no link. */
export function countFiles(scope: string, name: string | undefined, atMost: number): number {
  let total = 0;
  const waiting = [scope];
  while (total < atMost) {
    const path = waiting.pop();
    if (path === undefined) break;
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const entry of readdirSync(path)) waiting.push(join(path, entry));
    else if (stats && matchesWildcard(basename(path), name ?? "*", true)) total++;
  }
  return total;
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

/** Whether a script in a package's `dist` or `dist/cjs` belongs to a package other than WikiSkill. */
export function isAnotherProgram(script: string): boolean {
  const manifest = join(script.replace(/[\\/]cjs(?=[\\/]cli\.js$)/, ""), "..", "..", "package.json");
  return existsSync(manifest) && !/"name":\s*"dsh-wikiskill"/.test(readFileSync(manifest, "utf8"));
}
