import { PATHS } from "../../model/layout.ts";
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
    botSetting: PULL_REQUEST_SETTING,
    setupSteps: [
      `Switch on ${PULL_REQUEST_SETTING}, for the organisation too.`,
      'Leave Settings > General > "Allow auto-merge" off: it credits a merge to whoever enabled it.',
      ...(isCloud(address.host)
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
