import type { RestEndpointMethodTypes } from "@octokit/rest";
import { distinct } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { Merge, MergeMethod, Pull, PullText } from "../../model/pulls.ts";
import type { Forge } from "../forge.ts";
import { type Client, isFault } from "./client.ts";
import { wasPushed } from "./merge-button.ts";

type Replies = RestEndpointMethodTypes["pulls"];
type PullReply = Replies["list"]["response"]["data"][number] | Replies["get"]["response"]["data"];

export class GitHubPulls implements Forge {
  readonly #client: Client;
  readonly #base: string;

  constructor(client: Client, base: string) {
    this.#client = client;
    this.#base = base;
  }

  async list(filter: { state?: "open"; head?: string } = {}): Promise<Pull[]> {
    const { octokit, repo } = this.#client;
    const query = { ...repo, state: "all" as const, per_page: 100, ...filter };
    const replies = await octokit.paginate(octokit.pulls.list, query);
    // One that is opened meanwhile pushes another onto the next page too.
    return [...new Map(replies.map((reply) => [reply.number, toPull(reply)])).values()];
  }

  async mergeOf(pull: Pull): Promise<Merge> {
    const { octokit, repo } = this.#client;
    const { data } = await octokit.pulls.get({ ...repo, pull_number: pull.number });
    const by = data.merged_by && {
      login: data.merged_by.login,
      id: data.merged_by.id,
      isPerson: data.merged_by.type === "User",
    };
    return {
      by: by ?? undefined,
      pushed: await wasPushed(this.#client, distinct([pull.baseBranch, this.#base]), pull),
    };
  }

  async open(branch: string, text: PullText): Promise<Pull> {
    const { octokit, repo } = this.#client;
    try {
      return toPull((await octokit.pulls.create({ ...repo, ...text, head: branch, base: this.#base })).data);
    } catch (error) {
      // The list can lag, and a reply can get lost.
      if (!isFault(error, "exists")) throw error;
      const existing = await this.list({ state: "open", head: `${repo.owner}:${branch}` });
      const pull = existing.find(
        (candidate) => candidate.branch === branch && candidate.baseBranch === this.#base,
      );
      if (!pull) throw error;
      return pull;
    }
  }

  async edit(pull: Pull, text: PullText): Promise<void> {
    const { octokit, repo } = this.#client;
    await octokit.pulls.update({ ...repo, pull_number: pull.number, ...text });
  }

  async close(pull: Pull, body?: string): Promise<void> {
    const { octokit, repo } = this.#client;
    await octokit.pulls.update({ ...repo, pull_number: pull.number, state: "closed", body });
  }

  async merge(pull: Pull, method?: MergeMethod): Promise<void> {
    const { octokit, repo } = this.#client;
    const request = { ...repo, pull_number: pull.number };
    const { data } = await octokit.repos.get(repo);
    const allowed =
      data.allow_squash_merge !== false ? "squash" : data.allow_merge_commit ? "merge" : "rebase";
    // A ruleset may ask for an approval first, and the person has just given theirs.
    await octokit.pulls
      .createReview({ ...request, commit_id: pull.head, event: "APPROVE" })
      .catch((error: unknown) => {
        if (!isFault(error, "own-pull")) throw error;
      });
    try {
      await octokit.pulls.merge({ ...request, sha: pull.head, merge_method: method ?? allowed });
    } catch (error) {
      if (!isFault(error, "conflict")) throw error;
      throw new WikiSkillError(
        "refused",
        `Pull request ${pull.number} changed after you saw it. Review it again.`,
      );
    }
  }
}

function toPull(reply: PullReply): Pull {
  const closedAt = reply.merged_at ?? reply.closed_at;
  return {
    number: reply.number,
    url: reply.html_url,
    state: reply.merged_at ? "merged" : reply.state === "open" ? "open" : "closed",
    title: reply.title,
    body: reply.body ?? "",
    author: reply.user?.login ?? "",
    branch: reply.head.repo?.id === reply.base.repo.id ? reply.head.ref : "",
    head: reply.head.sha,
    base: reply.base.sha,
    baseBranch: reply.base.ref,
    createdAt: new Date(reply.created_at).toISOString(),
    closedAt: closedAt ? new Date(closedAt).toISOString() : undefined,
    // Before a merge, the field holds a trial merge.
    mergeCommit: (reply.merged_at && reply.merge_commit_sha) || undefined,
  };
}
