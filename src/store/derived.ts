import { createHash } from "node:crypto";
import { isDerived, PATHS } from "../model/layout.ts";
import type { Change } from "./commits.ts";
import type { Repo } from "./git.ts";
import { listFiles } from "./objects.ts";

/** What it takes for a commit's derived files to become `wanted`. */
export async function derivedChanges(
  repo: Repo,
  commit: string | undefined,
  wanted: ReadonlyMap<string, string>,
): Promise<Change[]> {
  const files = (await listFiles(repo, commit, [PATHS.knowledge])).filter(({ path }) => isDerived(path));
  const current = new Map(files.map(({ path, oid }) => [path, oid]));
  return changesBetween(current, wanted, (text) =>
    createHash("sha1")
      .update(`blob ${Buffer.byteLength(text)}\0`)
      .update(text)
      .digest("hex"),
  );
}

export function changesBetween(
  current: ReadonlyMap<string, string | undefined>,
  wanted: ReadonlyMap<string, string>,
  fingerprint: (text: string) => string,
): Change[] {
  return [
    ...[...wanted]
      .filter(([path, text]) => current.get(path) !== fingerprint(text))
      .map(([path, content]) => ({ path, content })),
    ...[...current.keys()]
      .filter((path) => !wanted.has(path))
      .map((path) => ({ path, removed: true as const })),
  ];
}
