import { codeOwners, foundingFiles } from "../../forge/github/workflows.ts";
import { writeCommits } from "../../git/commits.ts";
import { listFiles } from "../../git/objects.ts";
import { push } from "../../git/transport.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { Policy } from "../../model/policy.ts";
import { withoutCredentials } from "../../model/remote.ts";
import { compileWiki } from "../../rules/pages/compile.ts";
import type { Team } from "../approval/connection.ts";
import type { Machine } from "../machine/machine.ts";
import { actionFiles } from "./action-files.ts";

/** What GitHub offers to put in a new repository, and what an experience repository holds. */
const EXPECTED = /^(readme|licen[cs]e|\.git\w+$|\.github\/(?!workflows\/)|knowledge\/|skills\/)/i;

/** Pushes the first commit of an experience repository. False means that someone else pushed first. */
export async function found(
  machine: Machine,
  team: Team,
  tip: string | undefined,
  policy: Policy,
): Promise<boolean> {
  const { repo } = machine.store;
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
    ...(team.address ? await actionFiles(machine, team.skillsBranch, policy) : []),
    ...codeOwners(policy),
    ...(policy.knowledgeBranch
      ? []
      : compileWiki({ records: [], ledger: [], usage: [], skipped: [] }, undefined)),
  ];
  const changes = files.filter(([path]) => !existing.has(path)).map(([path, content]) => ({ path, content }));
  const commit = await writeCommits(repo, tip, [
    { message: "Set up WikiSkill\n", author: await machine.author(), changes },
  ]);
  machine.progress("Setting up the repository");
  return push(repo, team.remote, commit ?? "", team.skillsBranch);
}
