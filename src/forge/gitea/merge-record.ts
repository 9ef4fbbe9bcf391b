// Gitea credits a merge to people who did not make it. Its timeline and its activity feed tell what happened.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { MINUTE_MS } from "../../model/durations.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { dayOf } from "../../model/ids.ts";
import type { Merge, Pull } from "../../model/pulls.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { type GiteaClient, PAGE_SIZE, unlessAnswered } from "./client.ts";
import { giteaBranch, giteaPull, giteaRepository, manualMergesOf } from "./replies.ts";

/** The feed is written from a queue. */
const FEED_LAG_MS = 5 * MINUTE_MS;
const JUST_NOW_MS = 10_000;
/** The button marks a pull request merged as it pushes. A push that was logged this much earlier was not the button's. */
const SURELY_EARLIER_MS = 30_000;

/** How far the merge is looked for on a server that always pages a timeline. */
const TIMELINE_PAGES = 40;

const timeline = z.array(z.object({ type: z.string() })).nullable();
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
  const age = (): number => Date.now() - Date.parse(mergedAt);
  const events = await eventsBeforeMerge(client, pull);
  if (!events && age() < FEED_LAG_MS)
    throw new WikiSkillError(
      "not-known-yet",
      `Gitea's timeline does not show the merge of pull request ${pull.number} yet.`,
    );
  if (!events)
    return { ...merge, flaw: "Gitea's timeline does not show its merge, so what came before is not known" };
  if (wasScheduledForOtherCommits(events))
    return {
      ...merge,
      flaw: "its merge was scheduled before its last commits were pushed, so nobody approved those",
    };

  const mayBeManual = manualMergesOf(await client.get(client.repo, giteaRepository)) !== "off";
  let push = await pushOf(client, pull, mergedAt);
  for (let tries = 0; !push && age() < JUST_NOW_MS && tries < 10; tries++) {
    await sleep(500);
    push = await pushOf(client, pull, mergedAt);
  }
  if (push) {
    const lead = Date.parse(mergedAt) - Date.parse(push.created);
    return {
      ...merge,
      pushed: push.act_user_id !== merger.id || lead > (mayBeManual ? 0 : SURELY_EARLIER_MS),
    };
  }

  // A user who hides their activity leaves no entry. Then only a protected branch shows that nobody pushed.
  const branch = await client
    .get(`${client.repo}/branches/${pull.baseBranch}`, giteaBranch)
    .catch(unlessAnswered(404));
  if (branch?.protected && !branch.user_can_push && !mayBeManual) return merge;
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

/**
 * Undefined unless the timeline shows the merge. Gitea drops line comments after it has cut a page,
 * so neither an empty page nor the stated total shows the end. Asked for no page, it gives them all.
 */
async function eventsBeforeMerge(client: GiteaClient, { number }: Pull): Promise<string[] | undefined> {
  const read = async (query: string): Promise<string[]> => {
    const events = await client.get(`${client.repo}/issues/${number}/timeline${query}`, timeline);
    return events?.map(({ type }) => type) ?? [];
  };
  const beforeMerge = (events: string[]): string[] | undefined =>
    events.includes("merge_pull") ? events.slice(0, events.indexOf("merge_pull")) : undefined;

  const unpaged = beforeMerge(await read(""));
  if (unpaged) return unpaged;
  const events: string[] = [];
  for (let page = 1; page <= TIMELINE_PAGES && !beforeMerge(events); page++)
    events.push(...(await read(`?limit=${PAGE_SIZE}&page=${page}`)));
  return beforeMerge(events);
}

/** A scheduled merge survives a later push. */
function wasScheduledForOtherCommits(events: readonly string[]): boolean {
  const scheduled = events.lastIndexOf("pull_scheduled_merge");
  const since = scheduled < 0 ? [] : events.slice(scheduled);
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
