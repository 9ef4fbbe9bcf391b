import { posix } from "node:path";
import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { type Pull, vouchedIn } from "../../model/pulls.ts";
import type { ConnectOptions, Protection, TeamForge, WorkflowHealth } from "../forge.ts";
import type { GitHubAddress } from "./address.ts";
import type { Client } from "./client.ts";
import { unlessHidden } from "./client.ts";
import { connect } from "./octokit.ts";
import { GitHubPulls } from "./pulls.ts";

/** Rules that a machine's plain, unsigned push can never meet. */
const OBSTACLES = [
  "required_signatures",
  "required_status_checks",
  "required_deployments",
  "update",
  "merge_queue",
  "workflows",
  "code_scanning",
  "commit_message_pattern",
];

const MOST_REVIEW_REQUESTS = 15;

export class GitHubForge extends GitHubPulls implements TeamForge {
  readonly #client: Client;
  readonly #base: string;

  constructor(address: GitHubAddress, options: ConnectOptions) {
    const client = connect(address, options);
    super(client, options.base);
    this.#client = client;
    this.#base = options.base;
  }

  async baseNamedSince(): Promise<string | undefined> {
    const { octokit, repo } = this.#client;
    const query = { ...repo, ref: `refs/heads/${this.#base}`, direction: "asc" as const, per_page: 1 };
    const [oldest] = (await octokit.repos.listActivities(query)).data;
    return oldest && new Date(oldest.timestamp).toISOString();
  }

  /** Anyone who can read a repository sees its topics, and only the roles Maintain and Admin can set one. */
  async vouchedFor(): Promise<number[]> {
    const { octokit, repo } = this.#client;
    const { topics = [] } = (await octokit.repos.get(repo)).data;
    return vouchedIn(topics);
  }

  async requestReview({ number }: Pull, reviewers: Policy["reviewers"]): Promise<void> {
    const { octokit, repo } = this.#client;
    const loginOf = async (reviewer: string | number): Promise<string> =>
      typeof reviewer === "string"
        ? reviewer.replace(/^@/, "")
        : (await octokit.users.getById({ account_id: reviewer })).data.login;
    const ask = async (people: Policy["reviewers"]): Promise<unknown> =>
      octokit.pulls.requestReviewers({
        ...repo,
        pull_number: number,
        reviewers: await Promise.all(people.map(loginOf)),
      });
    const asked = reviewers.slice(0, MOST_REVIEW_REQUESTS);
    // GitHub refuses them all for one who has left, and does not say which.
    await ask(asked).catch(async (error: unknown) => {
      if (asked.length > 1) await Promise.allSettled(asked.map((reviewer) => ask([reviewer])));
      throw error;
    });
  }

  async isPublic(): Promise<boolean | undefined> {
    const { octokit, repo } = this.#client;
    const reply = await octokit.repos.get(repo).catch(unlessHidden);
    return reply && !reply.data.private;
  }

  async currentUser(): Promise<{ login: string; id: number } | undefined> {
    const reply = await this.#client.octokit.users.getAuthenticated().catch(unlessHidden);
    return reply?.data;
  }

  async checkProofAccess(): Promise<void> {
    const { octokit, repo } = this.#client;
    await octokit.pulls.list({ ...repo, per_page: 1 });
    await octokit.repos.listActivities({ ...repo, per_page: 1 });
  }

  async protectionOf(branch: string): Promise<Protection | undefined> {
    const { octokit, repo } = this.#client;
    const query = { ...repo, branch, per_page: 100 };
    const rules = await octokit.paginate(octokit.repos.getBranchRules, query).catch(unlessHidden);
    if (!rules) return undefined;
    const kinds: string[] = rules.map((rule) => rule.type);
    return {
      needsPullRequest: kinds.includes("pull_request"),
      forbidsRewrites: kinds.includes("non_fast_forward"),
      obstacles: kinds.filter((kind) => OBSTACLES.includes(kind)),
    };
  }

  async mayBotOpenPulls(): Promise<boolean | undefined> {
    const { octokit, repo } = this.#client;
    const reply = await octokit.actions
      .getGithubActionsDefaultWorkflowPermissionsRepository(repo)
      .catch(unlessHidden);
    return reply?.data.can_approve_pull_request_reviews;
  }

  async reviewerEntries(logins: readonly string[]): Promise<string[]> {
    return [...logins];
  }

  async loginsOf(reviewers: Policy["reviewers"]): Promise<string[]> {
    return reviewers.map(String);
  }

  /** The proof was designed for GitHub. */
  async weaknesses(): Promise<never[]> {
    return [];
  }

  async workflowHealth(): Promise<WorkflowHealth | undefined> {
    const { octokit, repo } = this.#client;
    const query = { ...repo, workflow_id: posix.basename(PATHS.workflow) };
    const workflow = await octokit.actions.getWorkflow(query).catch(unlessHidden);
    if (!workflow) return undefined;
    const { data } = await octokit.actions.listWorkflowRuns({ ...query, status: "completed", per_page: 20 });
    // A waiting run is cancelled whenever a newer one arrives.
    const run = data.workflow_runs.find(({ conclusion }) => conclusion !== "cancelled");
    return {
      state: workflow.data.state,
      lastRun: run && { conclusion: run.conclusion ?? "unknown", url: run.html_url },
    };
  }
}
