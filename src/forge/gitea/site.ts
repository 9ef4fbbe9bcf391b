import { PATHS, RECORDS_PATTERN } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { NO_RUNNER } from "../../model/policy.ts";
import { parseRemote } from "../../model/remote.ts";
import type { ForgeSite } from "../forge.ts";
import type { GiteaAddress } from "./client.ts";

/** Every Gitea serves its API under this path, and GitHub never does. */
export const GITEA_API = "/api/v1";

export function giteaAddressOf(remote: string, apiUrl = ""): GiteaAddress | undefined {
  const [owner, repo] = parseRemote(remote).path.split("/").slice(-2);
  const api = apiUrl.replace(/\/+$/, "");
  return api.endsWith(GITEA_API) && owner && repo ? { apiUrl: api, owner, repo } : undefined;
}

export function giteaSite(address: GiteaAddress): ForgeSite {
  const webUrl = `${address.apiUrl.slice(0, -GITEA_API.length)}/${address.owner}/${address.repo}`;
  return {
    name: "Gitea",
    workflowPath: PATHS.giteaWorkflow,
    protectsByPath: true,
    afterPurge:
      "The branch's rule forbids force pushes, so lift it for that moment. Then have Gitea's administrator delete refs/pull/* and run its garbage collection, which no push can do.",
    setupSteps: ({ bot, runner }) => [
      `Give ${bot} write access, under Settings > Collaborators, and make it a token with the scopes write:repository and write:issue.`,
      `${runner === NO_RUNNER ? "Run" : "Store that token as the Actions secret WIKISKILL_TOKEN. With no runner, run"} \`wikiskill bot --remote ${webUrl}.git\` every few minutes, with the token in WIKISKILL_TOKEN.`,
    ],
    pullUrl: (pull) => `${webUrl}/pulls/${pull}`,
    fileUrl: (branch, path) => `${webUrl}/src/branch/${branch}/${path}`,
    workflowFiles: (skillsBranch, policy) =>
      new Map([[PATHS.giteaWorkflow, workflowFile(skillsBranch, policy)]]),
    reviewerFiles: () => new Map(),
    // It asks for no approval, so that a lone reviewer can merge their own upgrade.
    protections: (skillsBranch, _, reviewerLogins) => [
      {
        rule_name: skillsBranch,
        enable_push: false,
        unprotected_file_patterns: RECORDS_PATTERN,
        enable_merge_whitelist: true,
        merge_whitelist_usernames: reviewerLogins,
      },
    ],
    findToken: async (env) => (env.WIKISKILL_TOKEN || env.GITEA_TOKEN)?.trim() || undefined,
    connect: async (options) => new (await import("./gitea-forge.ts")).GiteaForge(address, options),
  };
}

function workflowFile(
  skillsBranch: string,
  { bot, compileEveryHours, runner = "ubuntu-latest" }: Policy,
): string {
  const hours = compileEveryHours ?? 24;
  const quiet = [PATHS.usage, ...(compileEveryHours ? [PATHS.raw] : [])].map((folder) => `"${folder}/**"`);
  return `# Written by WikiSkill. \`wikiskill upgrade\` proposes the current version.
name: WikiSkill

on:
  push:
    branches: [${JSON.stringify(skillsBranch)}]
    paths-ignore: [${quiet.join(", ")}]
  schedule:
    - cron: "17 ${hours === 24 ? "3" : `*/${hours}`} * * *"
  workflow_dispatch:

jobs:
  wikiskill:
    # The bot pushes with an account's token, so each of its pushes would start another run.
    if: ${JSON.stringify(`github.event_name != 'push' || github.actor != '${bot.replaceAll("'", "''")}'`)}
    runs-on: ${runner}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # This is the repository's own copy of \`wikiskill bot\`.
      - run: node ${PATHS.action}/dist/index.mjs bot --remote "\${GITHUB_SERVER_URL%/}/$GITHUB_REPOSITORY.git"
        env:
          WIKISKILL_TOKEN: \${{ secrets.WIKISKILL_TOKEN }}
`;
}
