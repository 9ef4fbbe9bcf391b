import { createHash } from "node:crypto";
import type { Change } from "../../git/commits.ts";
import { listFiles } from "../../git/objects.ts";
import { git, type Repo } from "../../git/run.ts";
import { isDerived, PATHS } from "../../model/layout.ts";
import type { Page } from "../../rules/pages/paging.ts";

/**
 * What it takes for a commit's derived files to become `wanted`. git stores each changed page
 * while the next is being made, so no more than one is ever in memory.
 */
export async function derivedChanges(
  repo: Repo,
  commit: string | undefined,
  wanted: Iterable<Page>,
): Promise<Change[]> {
  const files = (await listFiles(repo, commit, [PATHS.knowledge])).filter(({ path }) => isDerived(path));
  const unwanted = new Map(files.map(({ path, oid }) => [path, oid]));
  const changes: Change[] = [];
  function* blobs(): Generator<Buffer> {
    for (const [path, text] of wanted) {
      const bytes = Buffer.from(text);
      const oid = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
      const isCurrent = unwanted.get(path) === oid;
      unwanted.delete(path);
      if (isCurrent) continue;
      changes.push({ path, oid, mode: "100644" });
      yield Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
    }
    yield Buffer.from("done\n");
  }
  await git(repo, ["-c", "pack.compression=1", "fast-import", "--quiet", "--done", "--depth=0"], blobs());
  return [...changes, ...[...unwanted.keys()].map((path) => ({ path, removed: true as const }))];
}
