import type { Word } from "./effects.ts";

/** Whether `path` is `folder` or lies in it. Both are absolute and spelled alike. */
export function isWithin(path: string, folder: string): boolean {
  const parts = partsOf(path);
  return partsOf(folder).every((part, index) => part === parts[index]);
}

/** How a word, which may hold wildcards, lies to a folder: `inside` it (or it itself), `above` it, or apart. */
export function relationOf({ text, hasWildcard }: Word, folder: string): "inside" | "above" | undefined {
  const ours = partsOf(text);
  const theirs = partsOf(folder);
  const fits = (part: string, index: number): boolean =>
    theirs[index] === undefined ||
    (hasWildcard ? matchesWildcard(theirs[index], part) : part === theirs[index]);
  if (!ours.every(fits)) return undefined;
  return ours.length >= theirs.length ? "inside" : "above";
}

/** As a shell matches: a leading dot must be written out. */
export function matchesWildcard(name: string, pattern: string, matchesDot = false): boolean {
  const source = pattern.replace(/\[[^\]]*\]|\*+|[^\w]/g, (token) => {
    if (token.startsWith("*")) return ".*";
    const isBracketed = token.length > 1;
    return token === "?" || isBracketed ? "." : `[\\${token}]`;
  });
  return (
    (matchesDot || !name.startsWith(".") || pattern.startsWith(".")) &&
    new RegExp(`^${source}$`, "s").test(name)
  );
}

export function partsOf(path: string): string[] {
  return path.split(/[\\/]/).filter(Boolean);
}
