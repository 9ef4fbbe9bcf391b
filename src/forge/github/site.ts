import { PATHS } from "../../model/layout.ts";
import { NO_RUNNER } from "../../model/policy.ts";
import type { ForgeSite } from "../forge.ts";
import type { GitHubAddress } from "./address.ts";
import { isCloud } from "./address.ts";
import { PULL_REQUEST_SETTING } from "./client.ts";
import { findToken } from "./token.ts";
import { codeOwners, evaluationWorkflowFile, rulesetsFor, workflowFile } from "./workflows.ts";

export function gitHubSite(
  address: GitHubAddress,
  serverUrl = `${new URL(address.apiUrl).protocol}//${address.host}`,
): ForgeSite {
  const webUrl = `${serverUrl}/${address.owner}/${address.repo}`;
  return {
    name: "GitHub",
    workflowPath: PATHS.workflow,
    botSetting: PULL_REQUEST_SETTING,
    protectsByPath: false,
    afterPurge:
      "Delete the Action's caches with `gh cache delete --all`, and ask GitHub Support to drop cached views and pull request refs, which no push can reach.",
    setupSteps: ({ bot, runner }) => [
      runner === NO_RUNNER
        ? `Give ${bot} write access, and run \`wikiskill bot --remote URL\` every few minutes, with its token in WIKISKILL_TOKEN.`
        : `Switch on ${PULL_REQUEST_SETTING}, for the organisation too.`,
      'Leave Settings > General > "Allow auto-merge" off: it credits a merge to whoever enabled it.',
      ...(isCloud(address.host) || runner === NO_RUNNER
        ? []
        : [
            `Enterprise Server has no ubuntu-latest. Unless you gave --runner, set runner in ${PATHS.policy}, and run \`wikiskill upgrade\`.`,
          ]),
    ],
    pullUrl: (pull) => `${webUrl}/pull/${pull}`,
    fileUrl: (branch, path) => `${webUrl}/blob/${branch}/${path}`,
    workflowFiles: (skillsBranch, policy) =>
      new Map([
        [PATHS.workflow, workflowFile(skillsBranch, policy)],
        [PATHS.evaluationWorkflow, evaluationWorkflowFile(policy)],
      ]),
    reviewerFiles: (policy) => new Map(codeOwners(policy)),
    protections: rulesetsFor,
    findToken: (env) => findToken(env, address.host),
    async connect(options) {
      // Octokit is loaded only here, so a machine with no GitHub never pays for it.
      const { GitHubForge } = await import("./github-forge.ts");
      return new GitHubForge(address, options);
    },
  };
}
