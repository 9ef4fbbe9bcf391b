import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";

const DEFAULT_RUNNER = "ubuntu-latest";
/** Administrators may merge a pull request that has no approval. They still cannot push. */
const ADMINS_IN_PULL_REQUESTS = { actor_id: 5, actor_type: "RepositoryRole", bypass_mode: "pull_request" };

/** The protected layout's ruleset asks for a code owner's approval. GitHub knows those by login only. */
export function codeOwners({ reviewers, knowledgeBranch }: Policy): [string, string][] {
  const owners = reviewers.flatMap((login) => (typeof login === "string" ? login.replace(/^@?/, "@") : []));
  return knowledgeBranch && owners.length > 0 ? [[".github/CODEOWNERS", `* ${owners.join(" ")}\n`]] : [];
}

export function workflowFile(
  skillsBranch: string,
  { knowledgeBranch, compileEveryHours, runner = DEFAULT_RUNNER }: Policy,
): string {
  // A push to a separate knowledge branch starts nothing, so there the schedule does the work.
  const hours = compileEveryHours ?? (knowledgeBranch ? 1 : 24);
  const cron = `17 ${hours === 24 ? "3" : `*/${hours}`} * * *`;
  const quiet = [PATHS.usage, ...(compileEveryHours ? [PATHS.raw] : [])].map((folder) => `"${folder}/**"`);
  return `# Written by WikiSkill. \`wikiskill upgrade\` proposes the current version.
name: WikiSkill

on:
  push:
    branches: [${JSON.stringify(skillsBranch)}]
    paths-ignore: [${quiet.join(", ")}]
  schedule:
    - cron: "${cron}"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

# Every run works from the branch tip, so a waiting run that gets replaced loses nothing.
concurrency:
  group: wikiskill

jobs:
  wikiskill:
    runs-on: ${runner}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          sparse-checkout: ${PATHS.action}
          persist-credentials: false
      # History is fetched whole once a week. Every other run fetches only what is new.
      - id: week
        run: date +week=%G-%V >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v5
        with:
          path: \${{ runner.temp }}/wikiskill.git
          key: wikiskill-\${{ steps.week.outputs.week }}
      - uses: ./${PATHS.action}
        with:
          cache: \${{ runner.temp }}/wikiskill.git
`;
}

/** It does nothing until the repository's variable WIKISKILL_EVALUATE is `true`. */
export function evaluationWorkflowFile({ runner = DEFAULT_RUNNER }: Policy): string {
  const checkout = `- uses: actions/checkout@v5
        with:
          sparse-checkout: ${PATHS.action}
          persist-credentials: false`;
  return `# Written by WikiSkill. To switch it on, see "In a workflow" in its docs/evaluation.md.
name: WikiSkill evaluation

on:
  schedule:
    - cron: "47 3 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  # The agent runs here, so this job has the model's key and no way to write.
  evaluate:
    if: vars.WIKISKILL_EVALUATE == 'true'
    runs-on: ${runner}
    timeout-minutes: 300
    permissions:
      contents: read
      pull-requests: read
    outputs:
      verdicts: \${{ steps.evaluate.outputs.verdicts }}
    steps:
      ${checkout}
      - name: Install the agent
        run: bash -ec "$INSTALL"
        env:
          INSTALL: \${{ vars.WIKISKILL_AGENT_INSTALL }}
      - id: evaluate
        uses: ./${PATHS.action}
        with:
          evaluate: true
          agent-command: \${{ vars.WIKISKILL_AGENT_COMMAND }}
        env:
          DEEPSEEK_API_KEY: \${{ secrets.WIKISKILL_MODEL_KEY }}

  record:
    needs: evaluate
    if: \${{ !cancelled() && needs.evaluate.outputs.verdicts != '' }}
    runs-on: ${runner}
    timeout-minutes: 20
    permissions:
      contents: write
      pull-requests: write
    steps:
      ${checkout}
      - uses: ./${PATHS.action}
        with:
          verdicts: \${{ needs.evaluate.outputs.verdicts }}
`;
}

/** Rulesets in the form that GitHub's API and its "Import a ruleset" button take. */
export function rulesetsFor(
  skillsBranch: string,
  { knowledgeBranch = skillsBranch, reviewers }: Policy,
): object[] {
  // Nobody can approve their own pull request, so a lone reviewer could never merge an upgrade, a purge or a rule change.
  const bypass = reviewers.length <= 1 ? [ADMINS_IN_PULL_REQUESTS] : [];
  const ruleset = (name: string, branch: string, ...rules: object[]): object => ({
    name,
    target: "branch",
    enforcement: "active",
    bypass_actors: branch === skillsBranch ? bypass : [],
    conditions: { ref_name: { include: [`refs/heads/${branch}`], exclude: [] } },
    rules: [{ type: "deletion" }, { type: "non_fast_forward" }, ...rules],
  });
  return [
    ruleset("WikiSkill: skills need review", skillsBranch, {
      type: "pull_request",
      parameters: {
        required_approving_review_count: 1,
        dismiss_stale_reviews_on_push: true,
        require_code_owner_review: true,
        require_last_push_approval: false,
        required_review_thread_resolution: false,
        allowed_merge_methods: ["squash"],
      },
    }),
    ruleset("WikiSkill: records are kept", knowledgeBranch),
  ];
}

/** The branch that a workflow file was written for. */
export function branchInWorkflow(text: string): string | undefined {
  return /^ {4}branches: \["(.+)"\]$/m.exec(text)?.[1];
}
