// The parts of Gitea's answers that are used.
import * as z from "zod";
import type { Pull } from "../../model/pulls.ts";

export const giteaUser = z.object({ id: z.int(), login: z.string() });

const end = z.object({ label: z.string(), sha: z.string(), repo_id: z.int() });

export const giteaPull = z.object({
  number: z.int(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  title: z.string(),
  body: z.string(),
  user: giteaUser,
  head: end,
  base: end,
  merge_base: z.string(),
  merged: z.boolean(),
  merged_at: z.string().nullable(),
  merged_by: giteaUser.nullable(),
  merge_commit_sha: z.string().nullable(),
  created_at: z.string(),
  closed_at: z.string().nullable(),
});

export const giteaRepository = z.object({
  private: z.boolean(),
  topics: z.array(z.string()).nullish(),
  default_merge_style: z.string().optional(),
  allow_manual_merge: z.boolean().optional(),
  autodetect_manual_merge: z.boolean().optional(),
});

export const giteaBranch = z.object({ protected: z.boolean(), user_can_push: z.boolean() });

/** Forgejo and older versions of Gitea do not say. */
export function manualMergesOf(repository: z.output<typeof giteaRepository>): "on" | "off" | "unknown" {
  const switches = [repository.allow_manual_merge, repository.autodetect_manual_merge];
  if (switches.includes(true)) return "on";
  return switches.includes(undefined) ? "unknown" : "off";
}

export function toPull(reply: z.output<typeof giteaPull>): Pull {
  const closedAt = reply.merged_at ?? reply.closed_at;
  return {
    number: reply.number,
    url: reply.html_url,
    state: reply.merged ? "merged" : reply.state,
    title: reply.title,
    body: reply.body,
    author: reply.user.login,
    // `head.ref` loses the name once the branch is deleted.
    branch: reply.head.repo_id === reply.base.repo_id ? reply.head.label : "",
    head: reply.head.sha,
    // `base.sha` is the base branch's tip of today.
    base: reply.merge_base,
    baseBranch: reply.base.label,
    createdAt: new Date(reply.created_at).toISOString(),
    closedAt: closedAt && reply.state === "closed" ? new Date(closedAt).toISOString() : undefined,
    mergeCommit: reply.merge_commit_sha ?? undefined,
  };
}
