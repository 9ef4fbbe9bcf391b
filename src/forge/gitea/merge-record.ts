// Gitea credits a merge to people who did not make it. Its timeline and its activity feed tell what happened.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { MINUTE_MS } from "../../model/durations.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { dayOf } from "../../model/ids.ts";
import type { Merge, Pull } from "../../model/pulls.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { type GiteaClient, unlessAnswered } from "./client.ts";
import { allowsManualMerges, giteaBranch, giteaPull, giteaRepository } from "./replies.ts";

/** The feed is written from a queue. */
const FEED_LAG_MS = 5 * MINUTE_MS;
const JUST_NOW_MS = 10_000;
/** The button marks a pull request merged as it pushes. A push that was logged this much earlier was not the button's. */
const SURELY_EARLIER_MS = 30_000;

const timelineEvent = z.object({ type: z.string() });
const feedEntry = z.object({
  op_type: z.string(),
  ref_name: z.string(),
  content: z.string(),
  created: z.string(),
  act_user_id: z.int(),
});

/** Throws `not-known-yet` while the feed cannot tell. */
export async function mergeRecordOf(client: GiteaClient, pull: Pull): Promise<Merge> {
  // Only the single pull request names its merger. Its `head` follows the branch even now, so that is not used.
  const { merged_by: merger, merged_at: mergedAt } = await client.get(
    `${client.repo}/pulls/${pull.number}`,
    giteaPull,
  );
  if (!merger || !mergedAt) return { pushed: false, mayBeBot: true };
  // A deleted account and the Actions token have ids below 1.
  const merge = { by: { ...merger, isPerson: merger.id > 0 }, mayBeBot: true, pushed: false };
  if (await wasScheduledForOtherCommits(client, pull))
    return {
      ...merge,
      flaw: "its merge was scheduled before its last commits were pushed, so nobody approved those",
    };

  const isManualAllowed = allowsManualMerges(await client.get(client.repo, giteaRepository));
  const age = (): number => Date.now() - Date.parse(mergedAt);
  let push = await pushOf(client, pull, mergedAt);
  for (let tries = 0; !push && age() < JUST_NOW_MS && tries < 10; tries++) {
    await sleep(500);
    push = await pushOf(client, pull, mergedAt);
  }
  if (push) {
    const lead = Date.parse(mergedAt) - Date.parse(push.created);
    return {
      ...merge,
      pushed: push.act_user_id !== merger.id || lead > (isManualAllowed ? 0 : SURELY_EARLIER_MS),
    };
  }

  // A user who hides their activity leaves no entry. Then only a protected branch shows that nobody pushed.
  const branch = await client
    .get(`${client.repo}/branches/${pull.baseBranch}`, giteaBranch)
    .catch(unlessAnswered(404));
  if (branch?.protected && !branch.user_can_push && !isManualAllowed) return merge;
  if (age() < FEED_LAG_MS)
    throw new WikiSkillError(
      "not-known-yet",
      `Gitea's activity feed does not show who pushed the merge of pull request ${pull.number} yet.`,
    );
  return {
    ...merge,
    flaw: "Gitea's activity feed does not show who pushed its merge, and the branch is not safe from pushes",
  };
}

/** A scheduled merge survives a later push. */
async function wasScheduledForOtherCommits(client: GiteaClient, { number }: Pull): Promise<boolean> {
  const events = (await client.all(`${client.repo}/issues/${number}/timeline`, timelineEvent)).map(
    ({ type }) => type,
  );
  const untilMerge = events.includes("merge_pull") ? events.slice(0, events.indexOf("merge_pull")) : events;
  const scheduled = untilMerge.lastIndexOf("pull_scheduled_merge");
  const since = scheduled < 0 ? [] : untilMerge.slice(scheduled);
  return since.includes("pull_push") && !since.includes("pull_cancel_scheduled_merge");
}

/** The first push that brought the base branch to the merge commit. */
async function pushOf(
  client: GiteaClient,
  pull: Pull,
  mergedAt: string,
): Promise<z.output<typeof feedEntry> | undefined> {
  // The feed is filtered by the server's own days, in which it also gives its times.
  const onServersClock = Date.parse(`${mergedAt.slice(0, 19)}Z`);
  const days = distinct(
    [-FEED_LAG_MS, FEED_LAG_MS].map((shift) => dayOf(new Date(onServersClock + shift).toISOString())),
  );
  for (const day of days) {
    const entries = await client.all(`${client.repo}/activities/feeds?date=${day}`, feedEntry);
    const first = entries.findLast(({ op_type, ref_name, content }) => {
      const isToBase = op_type === "commit_repo" && ref_name === `refs/heads/${pull.baseBranch}`;
      return isToBase && fieldsOf(fieldsOf(jsonOrNothing(content)).HeadCommit).Sha1 === pull.mergeCommit;
    });
    if (first) return first;
  }
  return undefined;
}
