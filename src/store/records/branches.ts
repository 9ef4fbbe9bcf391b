import { writeCommits } from "../../git/commits.ts";
import { advanceRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { PATHS } from "../../model/layout.ts";
import { MANIFEST } from "../../model/version.ts";
import { DEFAULT_RUBRIC } from "../../rules/skills/gate.ts";

export const REFS = {
  /** Never pushed: what was recorded before joining or in a local project, and locally approved skills. */
  local: "refs/heads/local",
  /** The remote's knowledge branch, then the records that it still lacks. */
  shared: "refs/heads/shared",
  /** Records that vanished from the remote, until a person restores them or lets them go. */
  vanished: "refs/heads/vanished",
  /** The remote commit that `shared` builds on. */
  synced: "refs/wikiskill/synced",
} as const;

export async function startLocalBranch(repo: Repo): Promise<void> {
  const changes = [
    { path: PATHS.manifest, content: MANIFEST },
    { path: PATHS.rubric, content: DEFAULT_RUBRIC },
  ];
  const first = { message: "Create the store\n", author: { name: "WikiSkill", email: "" }, changes };
  await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [first]));
}
