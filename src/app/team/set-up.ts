import { writeCommits } from "../../git/commits.ts";
import { listFiles } from "../../git/objects.ts";
import { push } from "../../git/transport.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { compileWiki } from "../../rules/pages/compile.ts";
import { foundingFiles } from "../../rules/pages/founding-files.ts";
import type { Team } from "../approval/connection.ts";
import type { Needs } from "../machine/machine.ts";
import { actionFiles } from "./action-files.ts";

/** What GitHub offers to put in a new repository, and what an experience repository holds. */
const EXPECTED = /^(readme|licen[cs]e|\.git\w+$|\.github\/(?!workflows\/)|knowledge\/|skills\/)/i;

/** Pushes the first commit of an experience repository. False means that someone else pushed first. */
export async function setUpRepository(
  machine: Needs<"options" | "identity" | "repo" | "progress">,
  team: Team,
  tip: string | undefined,
  policy: Policy,
): Promise<boolean> {
  const { repo } = machine;
  const existing = new Set((await listFiles(repo, tip)).map(({ path }) => path));
  const stranger = [...existing].find((path) => !EXPECTED.test(path));
  if (stranger) {
    throw new WikiSkillError(
      "refused",
      `${withoutCredentials(team.remote.url)} holds other work (${stranger}) and no ${PATHS.policy}. Give an empty repository.`,
    );
  }
  const files = [
    ...foundingFiles(policy),
    ...(team.site ? await actionFiles(machine, team.site, team.skillsBranch, policy) : []),
    ...(team.site?.reviewerFiles(policy) ?? []),
    ...(policy.knowledgeBranch
      ? []
      : compileWiki({ records: [], ledger: [], usage: [], skipped: [] }, undefined)),
  ];
  const changes = files.filter(([path]) => !existing.has(path)).map(([path, content]) => ({ path, content }));
  const commit = await writeCommits(repo, tip, [
    { message: "Set up WikiSkill\n", author: await machine.identity.author(), changes },
  ]);
  machine.progress("Setting up the repository");
  return push(repo, team.remote, commit ?? "", team.skillsBranch);
}
