import { DAY_MS, MINUTE_MS } from "../../model/durations.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { Pull } from "../../model/pulls.ts";
import type { Client } from "./client.ts";

const LOG_LAG_MS = 5 * MINUTE_MS;
const SURELY_LOGGED_MS = 30 * DAY_MS;

/**
 * Pushing a pull request's commits to its base marks it merged too. Only the repository's activity
 * log tells that from the merge button. Throws while the log cannot tell yet.
 */
export async function wasPushed(
  { octokit, repo }: Client,
  baseNames: readonly string[],
  pull: Pull,
): Promise<boolean> {
  // The button always makes a new commit.
  if (pull.mergeCommit === pull.head) return true;

  const mergedAt = Date.parse(pull.closedAt ?? "");
  // After a rename, the log may have the merge under either name.
  const queries = baseNames.map((name) => ({ ...repo, ref: `refs/heads/${name}`, per_page: 100 }));
  const isLoggedAs = async (activity_type: "pr_merge" | "merge_queue_merge" | "push"): Promise<boolean> => {
    for (const query of queries)
      for await (const { data } of octokit.paginate.iterator(octokit.repos.listActivities, {
        ...query,
        activity_type,
      })) {
        if (data.some(({ after }) => after === pull.mergeCommit)) return true;
        if (data.some(({ timestamp }) => Date.parse(timestamp) < mergedAt - LOG_LAG_MS)) break;
      }
    return false;
  };
  if ((await isLoggedAs("pr_merge")) || (await isLoggedAs("merge_queue_merge"))) return false;

  const age = Date.now() - mergedAt;
  if (age > LOG_LAG_MS) {
    const [oldest] = (
      await octokit.repos.listActivities({ ...repo, ...queries[0], direction: "asc", per_page: 1 })
    ).data;
    // A log that reaches back to the merge would hold the button's entry; one that does not refutes nothing.
    if (oldest && Date.parse(oldest.timestamp) <= mergedAt) return true;
    if (age > SURELY_LOGGED_MS) return false;
  }
  if (await isLoggedAs("push")) return true;
  throw new WikiSkillError(
    "not-known-yet",
    `GitHub's activity log does not show how pull request ${pull.number} was merged yet.`,
  );
}
