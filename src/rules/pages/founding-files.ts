import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { formatJson } from "../../model/text.ts";
import { DEFAULT_RUBRIC } from "../skills/gate.ts";

/** The files that people own in a new experience repository. */
export function foundingFiles(policy: Policy): Map<string, string> {
  const wiki = policy.knowledgeBranch
    ? `../../blob/${policy.knowledgeBranch}/knowledge/index.md`
    : "knowledge/index.md";
  return new Map([
    [PATHS.policy, formatJson(policy)],
    [PATHS.rubric, DEFAULT_RUBRIC],
    [PATHS.purged, "# Ids of records that every machine must drop, one a line.\n"],
    [".gitattributes", `* text=auto eol=lf\n${PATHS.action}/** linguist-generated\n`],
    [
      "README.md",
      `# Our agents' experience

[What our agents have learned](${wiki}) is compiled by WikiSkill from the lessons that they record.
\`skills/\` holds the skills that a reviewer has approved by merging the bot's pull request.

To join from your machine: \`wikiskill init --remote <this repository's URL>\`.
Change the files in \`${PATHS.rules}/\` by pull request; a direct push has no effect.
`,
    ],
  ]);
}
