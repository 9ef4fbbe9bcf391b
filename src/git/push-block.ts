import { readFileSync } from "node:fs";
import { join } from "node:path";
import { git, type Repo } from "./run.ts";

/** No repository is here, and git's complaint quotes it. */
const NOWHERE = "/dev/null/this-machine-only-reads-from-its-team";

export function arePushesBlocked(repo: Repo): boolean {
  return readFileSync(join(repo.dir, "config"), "utf8").includes(NOWHERE);
}

/** Makes git itself refuse to push to this URL from this repository, whichever program asks. */
export async function blockPushes(repo: Repo, url: string): Promise<void> {
  await git(repo, ["config", "--replace-all", `url.${NOWHERE}.pushInsteadOf`, url]);
}

export async function allowPushes(repo: Repo): Promise<void> {
  await git(repo, ["config", "--remove-section", `url.${NOWHERE}`]);
}
