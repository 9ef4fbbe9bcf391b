import { withScratchFolder } from "../system/disk.ts";
import type { Repo } from "./run.ts";
import { git } from "./run.ts";

export async function createRepo(repo: Repo): Promise<void> {
  await git(repo, ["init", "--bare", "--quiet", "--template=", "--object-format=sha1"]);
}

/** An empty repository that lasts as long as `work`. */
export function withScratchRepo<Result>(
  env: NodeJS.ProcessEnv,
  work: (repo: Repo) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder(async (dir) => {
    await createRepo({ dir, env });
    return work({ dir, env });
  });
}
