// Answers that the Gitea of the system tests never gives, though older versions and Forgejo do.
import { expect, test } from "vitest";
import { mergeRecordOf } from "../../src/forge/gitea/merge-record.ts";
import { canBeVouchedFor } from "../../src/rules/approval/reviewers.ts";

const MERGED_AT = "2020-01-01T12:00:00Z";
const OFF = { allow_manual_merge: false, autodetect_manual_merge: false };
const pull = { number: 1, baseBranch: "main", mergeCommit: "abc" };

/** A server that always pages a timeline, and drops line comments afterwards. */
function recordOf({ events = ["merge_pull"], repository = OFF, pushedAt = MERGED_AT, mergedAt = MERGED_AT }) {
  const answer = (path) => {
    if (path.includes("/timeline")) {
      const page = Number(/page=(\d+)/.exec(path)?.[1] ?? 1);
      const shown = events.slice(50 * (page - 1), 50 * page).filter((type) => type !== "code");
      return shown.length > 0 ? shown.map((type) => ({ type })) : null;
    }
    if (path.includes("/pulls/")) return { merged_by: { id: 7, login: "alice" }, merged_at: mergedAt };
    return path.includes("/branches/") ? { protected: true, user_can_push: false } : repository;
  };
  const push = {
    op_type: "commit_repo",
    ref_name: "refs/heads/main",
    content: JSON.stringify({ HeadCommit: { Sha1: "abc" } }),
    created: pushedAt,
    act_user_id: 7,
  };
  return mergeRecordOf(
    { repo: "", get: async (path) => answer(path), all: async () => (pushedAt ? [push] : []) },
    pull,
  );
}

const GAP = Array(160).fill("code");

test.each([
  ["a merge behind empty pages", { events: [...GAP, "merge_pull"] }, undefined],
  [
    "a late push behind them",
    { events: [...GAP, "pull_scheduled_merge", "pull_push", "merge_pull"] },
    "scheduled",
  ],
  ["a timeline with no merge", { events: ["pull_push"] }, "does not show its merge"],
  ["a hidden feed, with manual merges off", { pushedAt: null }, undefined],
  [
    "a hidden feed, with no word of manual merges",
    { pushedAt: null, repository: {} },
    "not safe from pushes",
  ],
])("%s", async (_, server, flaw) => {
  const merge = await recordOf(server);
  expect([merge.pushed, merge.flaw]).toEqual([false, flaw && expect.stringContaining(flaw)]);
});

test("a timeline that lags behind a new merge is asked again later", async () => {
  await expect(recordOf({ events: [], mergedAt: new Date().toISOString() })).rejects.toMatchObject({
    code: "not-known-yet",
  });
});

test("a push before the merge is the button's only where manual merges are known to be off", async () => {
  const pushedAt = "2020-01-01T11:59:55Z";
  expect((await recordOf({ pushedAt })).pushed).toBe(false);
  expect((await recordOf({ pushedAt, repository: { allow_manual_merge: false } })).pushed).toBe(true);
});

test("a topic vouches for a person's merge, and never for the bot's", () => {
  const isVouchable = (login) =>
    canBeVouchedFor({ by: { login, isPerson: true }, pushed: false }, { bot: "bot" });
  expect([isVouchable("carol"), isVouchable("Bot")]).toEqual([true, false]);
});
