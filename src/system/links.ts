import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";

/** Where a path leads, even if its last parts have been deleted. */
export function whereItLeads(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(whereItLeads(dirname(path)), basename(path));
}

/** A path as it was given, then with one more of its links followed each time. */
export function spellingsOf(path: string): string[] {
  const spellings = [resolve(path)];
  // A path that exists has no loop of links.
  if (existsSync(path))
    for (let next = pastFirstLink(resolve(path)); next; next = pastFirstLink(next)) spellings.push(next);
  return [...new Set([...spellings, whereItLeads(resolve(path))])];
}

function pastFirstLink(path: string): string | undefined {
  const parent = dirname(path);
  if (parent === path) return undefined;
  const followed = pastFirstLink(parent);
  if (followed) return join(followed, basename(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(parent, readlinkSync(path)) : undefined;
}

/** Whether a path is that folder, or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}${sep}`.startsWith(`${folder}${sep}`);
}
