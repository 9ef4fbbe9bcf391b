import { PATHS } from "../../model/layout.ts";
import { type Client, unlessHidden } from "./client.ts";

// Each answer is undefined where the token may not see it.

export async function isPublic({ octokit, repo }: Client): Promise<boolean | undefined> {
  const reply = await octokit.repos.get(repo).catch(unlessHidden);
  return reply && !reply.data.private;
}

export async function currentUser({ octokit }: Client): Promise<{ login: string; id: number } | undefined> {
  return (await octokit.users.getAuthenticated().catch(unlessHidden))?.data;
}

/** Throws unless the token can read all that a proof needs. */
export async function checkProofAccess({ octokit, repo }: Client): Promise<void> {
  await octokit.pulls.list({ ...repo, per_page: 1 });
  await octokit.repos.listActivities({ ...repo, per_page: 1 });
}

/** The kinds of rule in force on a branch, such as `pull_request`. */
export async function branchRules({ octokit, repo }: Client, branch: string): Promise<string[] | undefined> {
  const query = { ...repo, branch, per_page: 100 };
  const rules = await octokit.paginate(octokit.repos.getBranchRules, query).catch(unlessHidden);
  return rules?.map((rule) => rule.type);
}

export async function mayActionsOpenPulls({ octokit, repo }: Client): Promise<boolean | undefined> {
  const reply = await octokit.actions
    .getGithubActionsDefaultWorkflowPermissionsRepository(repo)
    .catch(unlessHidden);
  return reply?.data.can_approve_pull_request_reviews;
}

export interface WorkflowHealth {
  state: string;
  lastRun?: { conclusion: string; url: string };
}

export async function workflowHealth({ octokit, repo }: Client): Promise<WorkflowHealth | undefined> {
  const query = { ...repo, workflow_id: PATHS.workflow.slice(PATHS.workflow.lastIndexOf("/") + 1) };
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
