import { posix } from "node:path";
import { PATHS } from "../../model/layout.ts";
import type { ConnectOptions, Protection, TeamForge, WorkflowHealth } from "../forge.ts";
import type { GitHubAddress } from "./address.ts";
import type { Client } from "./client.ts";
import { unlessHidden } from "./client.ts";
import { connect } from "./octokit.ts";
import { GitHubPulls } from "./pulls.ts";

export class GitHubForge extends GitHubPulls implements TeamForge {
  readonly #client: Client;

  constructor(address: GitHubAddress, options: ConnectOptions) {
    const client = connect(address, options);
    super(client, options.base);
    this.#client = client;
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
    };
  }

  async mayBotOpenPulls(): Promise<boolean | undefined> {
    const { octokit, repo } = this.#client;
    const reply = await octokit.actions
      .getGithubActionsDefaultWorkflowPermissionsRepository(repo)
      .catch(unlessHidden);
    return reply?.data.can_approve_pull_request_reviews;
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
