import { advanceRef, readRef, remoteRef } from "../../git/refs.ts";
import { push, untilPushed } from "../../git/transport.ts";
import { type Replacement, writeProposalCommit } from "../../git/tree-commits.ts";
import { WikiSkillError } from "../../model/errors.ts";
import type { PullText } from "../../model/pulls.ts";
import { REFS } from "../../store/records/branches.ts";
import type { Needs } from "../machine/machine.ts";
import { fetchTeam, NO_WRITE_TOKEN, teamOf } from "./connection.ts";

export interface RuleChange extends PullText {
  branch: string;
  replace(tip: string): Promise<Map<string, Replacement>>;
}

/**
 * Proposes a change under .github/wikiskill/, and returns the address of its pull request. Without
 * GitHub it goes straight onto the branch, where it has no effect until a machine's user approves it.
 */
export async function proposeRuleChange(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "store" | "progress">,
  change: RuleChange,
): Promise<string | undefined> {
  const { repo } = machine;
  const { title, body } = change;
  const commitOn = async (tip = ""): Promise<string> =>
    writeProposalCommit(repo, {
      parents: [tip],
      replace: await change.replace(tip),
      message: `${title}\n`,
      author: await machine.identity.author(),
    });
  await machine.store.create();
  if (!machine.settings().remote) return void (await advanceRef(repo, REFS.local, commitOn));

  const team = await teamOf(machine);
  if (team.site && !team.forge) throw new WikiSkillError("no-token", NO_WRITE_TOKEN);
  let branch = change.branch;
  await untilPushed(repo, async () => {
    const { tip, skillsBranch } = await fetchTeam(machine, team);
    if (!team.forge) branch = skillsBranch;
    const commit = await commitOn(tip);
    return push(
      repo,
      team.remote,
      commit,
      branch,
      team.forge && ((await readRef(repo, remoteRef(branch))) ?? ""),
    );
  });
  // The default branch may turn out to have been renamed.
  const { forge } = await teamOf(machine);
  return (await forge?.open(branch, { title, body }))?.url;
}
