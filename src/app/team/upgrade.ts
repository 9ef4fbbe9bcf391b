import { differences, objectAt, readTexts } from "../../git/objects.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { push } from "../../git/transport.ts";
import { type Replacement, writeProposalCommit } from "../../git/tree-commits.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { UPGRADE_BRANCH } from "../../model/pulls.ts";
import { isNewerVersion, VERSION } from "../../model/version.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { paragraphs } from "../../rules/wiki/markdown.ts";
import { fetchTeam, NO_WRITE_TOKEN, teamOf } from "../approval/connection.ts";
import type { Needs } from "../machine/machine.ts";
import { actionFiles } from "./action-files.ts";

export interface Upgraded {
  ok: true;
  version: string;
  upToDate: boolean;
  files: string[];
  url?: string;
}

export async function actionVersionAt(machine: Needs<"repo">, commit: string): Promise<string | undefined> {
  const text = (await readTexts(machine.repo, commit, [PATHS.actionVersion])).get(PATHS.actionVersion);
  return text?.match(/^\d+\.\d+\.\d+[\w.-]*/)?.[0];
}

/** Proposes this version's action and workflow. A person opens it, since the bot may not change workflows. */
export async function upgrade(
  machine: Needs<"options" | "settings" | "identity" | "repo" | "state" | "progress">,
): Promise<Upgraded> {
  const { repo } = machine;
  const { tip, trust, site, forge, remote, skillsBranch } = await fetchTeam(machine, await teamOf(machine));
  if (!site)
    throw new WikiSkillError(
      "refused",
      "This team has no bot on GitHub or Gitea, so it has no workflow to upgrade.",
    );
  if (!forge) throw new WikiSkillError("no-token", NO_WRITE_TOKEN);
  const current = await actionVersionAt(machine, tip);
  if (current && isNewerVersion(current, VERSION)) {
    throw new WikiSkillError(
      "needs-upgrade",
      `The repository runs ${current}, and this is ${VERSION}. Install the newer WikiSkill here.`,
    );
  }

  const replace = new Map<string, Replacement>([[PATHS.action, undefined]]);
  const { policy } = rulesAt(trust);
  for (const [path, text] of await actionFiles(machine, site, skillsBranch, policy))
    replace.set(path, { file: Buffer.from(text) });
  for (const [path, text] of site.reviewerFiles(policy))
    if (!(await objectAt(repo, tip, path))) replace.set(path, { file: Buffer.from(text) });
  const title = `Upgrade WikiSkill to ${VERSION}`;
  const commit = await writeProposalCommit(repo, {
    parents: [tip],
    replace,
    message: `${title}\n`,
    author: await machine.identity.author(),
  });
  const files = (await differences(repo, tip, commit, [])).map(({ path }) => path);
  if (files.length === 0) return { ok: true, version: VERSION, upToDate: true, files };

  const proposed = await readRef(repo, remoteRef(UPGRADE_BRANCH));
  const upgradedPaths = [PATHS.action, site.workflowPath, PATHS.evaluationWorkflow];
  const isPushed = proposed && (await differences(repo, proposed, commit, upgradedPaths)).length === 0;
  if (!isPushed && !(await push(repo, remote, commit, UPGRADE_BRANCH, proposed ?? ""))) {
    throw new WikiSkillError("busy", `${UPGRADE_BRANCH} has just moved. Try again.`);
  }
  const body = paragraphs(
    `This replaces the repository's copy of the action (${current ?? "unknown version"}) and its workflow with those of WikiSkill ${VERSION}.`,
    "It touches no record, skill or policy. If you have edited the workflow, carry your edits over before you merge. To undo, revert it.",
  );
  const pull = await forge.open(UPGRADE_BRANCH, { title, body });
  if (pull.title !== title) await forge.edit(pull, { title, body });
  return { ok: true, version: VERSION, upToDate: false, files, url: pull.url };
}
