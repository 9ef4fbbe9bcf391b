import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { validate, WikiSkillError } from "../../model/errors.ts";
import { UNDATED } from "../../model/ids.ts";
import { PATHS, RECORDS_PATTERN } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import type { Merge, MergeMethod, Pull, PullText } from "../../model/pulls.ts";
import { vouchedIn } from "../../model/pulls.ts";
import { isReviewer } from "../../rules/approval/reviewers.ts";
import type { ConnectOptions, Protection, TeamForge } from "../forge.ts";
import type { GiteaAddress } from "./client.ts";
import { GiteaClient, GiteaError, unlessAnswered } from "./client.ts";
import { mergeRecordOf } from "./merge-record.ts";
import { giteaBranch, giteaPull, giteaRepository, giteaUser, manualMergesOf, toPull } from "./replies.ts";

/** A pull request whose commits were pushed to its base says "try again later" for ever. */
const MERGE_ATTEMPTS = 30;

const branchRule = z.object({
  rule_name: z.string(),
  enable_push: z.boolean(),
  enable_force_push: z.boolean().optional(),
  require_signed_commits: z.boolean(),
  unprotected_file_patterns: z.string(),
});

export class GiteaForge implements TeamForge {
  readonly #client: GiteaClient;
  readonly #base: string;

  constructor(address: GiteaAddress, options: ConnectOptions) {
    this.#client = new GiteaClient(address, options);
    this.#base = options.base;
  }

  async list(state = "all"): Promise<Pull[]> {
    const replies = await this.#client.all(
      `${this.#client.repo}/pulls?state=${state}&sort=oldest`,
      giteaPull,
    );
    // Oldest first, one that is opened meanwhile shifts no page.
    return replies.map(toPull).sort((a, b) => b.number - a.number);
  }

  mergeOf(pull: Pull): Promise<Merge> {
    return mergeRecordOf(this.#client, pull);
  }

  async open(branch: string, text: PullText): Promise<Pull> {
    const created = await this.#client
      .send("POST", `${this.#client.repo}/pulls`, { ...text, head: branch, base: this.#base })
      .catch(unlessAnswered(409));
    if (created) return toPull(validate(giteaPull, created, "Gitea's answer"));
    const existing = (await this.list("open")).find(
      (pull) => pull.branch === branch && pull.baseBranch === this.#base,
    );
    if (!existing) throw new GiteaError(409, `${branch} has a pull request that is not listed`);
    return existing;
  }

  async edit(pull: Pull, text: PullText): Promise<void> {
    await this.#client.send("PATCH", `${this.#client.repo}/pulls/${pull.number}`, text);
  }

  async close(pull: Pull, body?: string): Promise<void> {
    await this.#client.send("PATCH", `${this.#client.repo}/pulls/${pull.number}`, { state: "closed", body });
  }

  async merge(pull: Pull, method?: MergeMethod): Promise<void> {
    const path = `${this.#client.repo}/pulls/${pull.number}`;
    const changed = new WikiSkillError(
      "refused",
      `Pull request ${pull.number} changed after you saw it. Review it again.`,
    );
    if ((await this.#client.get(path, giteaPull)).head.sha !== pull.head) throw changed;
    // The branch's rule may ask for an approval, and the person has just given theirs. An author's is refused.
    await this.#client
      .send("POST", `${path}/reviews`, { event: "APPROVED", commit_id: pull.head })
      .catch(unlessAnswered(422));

    const style = method ?? (await this.#repository()).default_merge_style ?? "merge";
    for (let attempt = 1; ; attempt++) {
      try {
        await this.#client.send("POST", `${path}/merge`, { Do: style, head_commit_id: pull.head });
        return;
      } catch (error) {
        if (error instanceof GiteaError && error.status === 409) throw changed;
        if (!(error instanceof GiteaError && error.isEarly) || attempt === MERGE_ATTEMPTS) throw error;
        await sleep(1000);
      }
    }
  }

  /** Gitea keeps no record of a rename, so no earlier name counts but the one in the first workflow. */
  async baseNamedSince(): Promise<string> {
    return UNDATED;
  }

  async vouchedFor(): Promise<number[]> {
    return vouchedIn((await this.#repository()).topics ?? []);
  }

  /** The repository's own list gives the logins behind the ids, and needs no scope beyond the bot's. */
  async requestReview({ number }: Pull, reviewers: Policy["reviewers"]): Promise<void> {
    const { repo } = this.#client;
    const eligible = await this.#client.get(`${repo}/reviewers`, z.array(giteaUser));
    const logins = eligible.filter((user) => isReviewer({ reviewers }, user)).map(({ login }) => login);
    if (logins.length === 0)
      throw new WikiSkillError("not-found", "None of them has access to the repository.");
    await this.#client.send("POST", `${repo}/pulls/${number}/requested_reviewers`, { reviewers: logins });
  }

  async isPublic(): Promise<boolean | undefined> {
    const repository = await this.#repository().catch(unlessAnswered(401, 403, 404));
    return repository && !repository.private;
  }

  currentUser(): Promise<{ login: string; id: number } | undefined> {
    return this.#client.get("/user", giteaUser).catch(unlessAnswered(401, 403));
  }

  async checkProofAccess(): Promise<void> {
    for (const path of ["pulls", "activities/feeds", "issues"])
      await this.#client.send("GET", `${this.#client.repo}/${path}?limit=1`);
  }

  /** Only an administrator may read the rule itself. */
  async protectionOf(branch: string): Promise<Protection | undefined> {
    const summary = await this.#client
      .get(`${this.#client.repo}/branches/${branch}`, giteaBranch)
      .catch(unlessAnswered(404));
    if (!summary?.protected)
      return summary && { needsPullRequest: false, forbidsRewrites: false, obstacles: [] };
    const rule = await this.#client
      .get(`${this.#client.repo}/branch_protections/${encodeURIComponent(branch)}`, branchRule)
      .catch(unlessAnswered(403, 404));
    const patterns = rule?.unprotected_file_patterns.split(";").map((pattern) => pattern.trim());
    return {
      needsPullRequest: rule ? !rule.enable_push : !summary.user_can_push,
      letsRecordsThrough: patterns?.includes(RECORDS_PATTERN) ?? true,
      forbidsRewrites: !rule?.enable_force_push,
      obstacles: rule?.require_signed_commits ? ["require_signed_commits"] : [],
    };
  }

  async protect(rules: object): Promise<boolean> {
    const created = await this.#client
      .send("POST", `${this.#client.repo}/branch_protections`, rules)
      .catch(unlessAnswered(403, 422));
    return created !== undefined;
  }

  /** By id, since a login that is given up can be taken by anyone. */
  reviewerEntries(logins: readonly string[]): Promise<number[]> {
    const idOf = async (login: string): Promise<number> => {
      const user = await this.#client
        .get(`/users/${encodeURIComponent(login)}`, giteaUser)
        .catch(unlessAnswered(404));
      if (!user) throw new WikiSkillError("not-found", `Gitea has no user ${login}.`);
      return user.id;
    };
    return Promise.all(logins.map(idOf));
  }

  async loginsOf(reviewers: Policy["reviewers"]): Promise<string[]> {
    const loginOf = async (id: number): Promise<string> => {
      const found = await this.#client
        .get(`/users/search?uid=${id}`, z.object({ data: z.array(giteaUser) }))
        .catch(unlessAnswered(403));
      return found?.data[0]?.login ?? String(id);
    };
    return Promise.all(
      reviewers.map((reviewer) => (typeof reviewer === "number" ? loginOf(reviewer) : reviewer)),
    );
  }

  async weaknesses({ reviewers, bot }: Policy): Promise<{ detail: string; fix: string }[]> {
    const manualMerges = manualMergesOf(await this.#repository());
    const isProtected = (await this.protectionOf(this.#base))?.needsPullRequest;
    return [
      reviewers.length === 0 && {
        detail:
          "No skill can be approved: Gitea does not tell a bot from a person, and the policy lists no reviewer.",
        fix: `Run \`wikiskill init --bot ${bot}\`.`,
      },
      reviewers.some((reviewer) => typeof reviewer === "string") && {
        detail: "A reviewer is listed by login, which someone else could take once it is given up.",
        fix: `List numeric user ids in ${PATHS.policy}.`,
      },
      manualMerges !== "off" && {
        detail:
          manualMerges === "on"
            ? "Manual merges are allowed, so a push with a reviewer's own git credentials can pass for their merge."
            : "This server does not say whether manual merges are allowed. If they are, a push with a reviewer's own git credentials can pass for their merge.",
        fix: "Under Settings > Repository > Pull Requests, switch off manual merges and their detection.",
      },
      !isProtected && {
        detail:
          "The proof rests on the activity feed alone. A merge by a reviewer who hides their activity installs nothing.",
        fix: "Run `wikiskill init --protected` with an administrator's token.",
      },
    ].filter((weakness) => weakness !== false);
  }

  // The bot is an account of its own here, and its runs need not be Gitea's.
  async mayBotOpenPulls(): Promise<undefined> {}
  async workflowHealth(): Promise<undefined> {}

  #repository(): Promise<z.output<typeof giteaRepository>> {
    return this.#client.get(this.#client.repo, giteaRepository);
  }
}
