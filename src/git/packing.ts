import { join } from "node:path";
import { namesIn } from "../system/disk.ts";
import { git, type Repo } from "./run.ts";

const MOST_LOOSE = 2048;
/** Longer than any writer takes between storing its objects and moving its ref. */
export const PRUNE_GRACE_MINUTES = 5;
const GC = ["-c", "gc.cruftPacks=true", "-c", `gc.auto=${MOST_LOOSE}`, "gc", "--quiet"];

/** Packs once there are enough loose objects, or enough packs, to matter. */
export async function pack(repo: Repo): Promise<void> {
  await git(repo, [...GC, "--auto"]);
  // That leaves unreachable objects loose, such as the commits that a sync has replayed.
  if (await isCrowded(repo)) await git(repo, GC);
}

/** Starts no process until packing is due. */
export async function packIfCrowded(repo: Repo): Promise<void> {
  if (await isCrowded(repo)) await pack(repo);
}

export async function pruneUnreachable(repo: Repo): Promise<void> {
  await git(repo, [...GC, `--prune=${PRUNE_GRACE_MINUTES}.minutes.ago`]);
}

/** Estimates as git does, from one of the 256 folders. */
async function isCrowded(repo: Repo): Promise<boolean> {
  return (await namesIn(join(repo.dir, "objects", "17"))).length > MOST_LOOSE / 256;
}
