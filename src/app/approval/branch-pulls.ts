import type { TeamForge } from "../../forge/forge.ts";
import { branchInWorkflow } from "../../forge/github/workflows.ts";
import { log } from "../../git/history.ts";
import { differences, lookUp, readTexts } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { git } from "../../git/run.ts";
import type { Remote } from "../../git/transport.ts";
import { pullNumbers } from "../../git/transport.ts";
import { distinct } from "../../model/collections.ts";
import { PATHS } from "../../model/layout.ts";
import type { Pull } from "../../model/pulls.ts";

/** A team's repository, with the forge that can say who merged what. */
export interface Server {
  repo: Repo;
  remote: Remote;
  forge: TeamForge;
  skillsBranch: string;
  tip: string;
}

/**
 * The pull requests into the skills branch, under its present name or an earlier one.
 * A merge into any other branch approves nothing, even if its commits are pushed across later.
 */
export async function pullsIntoBranch(server: Server): Promise<Pull[]> {
  const pulls = await server.forge.list();
  const elsewhere = pulls.filter(({ baseBranch }) => baseBranch !== server.skillsBranch);
  if (elsewhere.length === 0) return pulls;

  const { repo, tip } = server;
  const [founding] = await log(repo, [tip], [PATHS.policy]);
  const [workflow] = (await readTexts(repo, founding?.oid, [PATHS.workflow, PATHS.giteaWorkflow])).values();
  const firstName = workflow && branchInWorkflow(workflow);
  // Any other name counts only for what was merged into this history before the branch had its present one.
  const merged = elsewhere.filter(({ state, baseBranch }) => state === "merged" && baseBranch !== firstName);
  const lost = await lostAmong(repo, tip, merged);
  const inHistory = merged.filter((pull) => !lost.has(pull));
  const renamedAt = inHistory.length > 0 ? await server.forge.baseNamedSince() : undefined;
  const isEarlier = ({ closedAt = "" }: Pull): boolean =>
    renamedAt === undefined ? firstName !== server.skillsBranch : closedAt < renamedAt;
  const earlierNames = new Set(inHistory.filter(isEarlier).map(({ baseBranch }) => baseBranch));
  return pulls.filter(
    (pull) =>
      [server.skillsBranch, firstName].includes(pull.baseBranch) ||
      (earlierNames.has(pull.baseBranch) && isEarlier(pull)),
  );
}

/** The merged pull requests whose merge is no longer in the branch's history. */
export async function lostAmong(repo: Repo, tip: string, merged: readonly Pull[]): Promise<Set<Pull>> {
  const commits = merged.map(({ mergeCommit, head }) => mergeCommit ?? head);
  const present = await lookUp(repo, commits);
  const known = distinct(present.map((object) => object?.oid));
  const outside =
    known.length > 0
      ? (await git(repo, ["rev-list", "--stdin"], `${known.join("\n")}\n^${tip}\n`)).toString()
      : "";
  return new Set(
    merged.filter((_, index) => present[index] === undefined || outside.includes(present[index].oid)),
  );
}

/**
 * A merge that a force push has erased leaves no trace on the branch. So the forge is asked whenever git shows
 * a pull request that is not known to be over. Undefined if there is none, or if the forge does not answer.
 */
export async function newsOfPulls(
  { repo, remote, tip }: Server,
  settled: readonly number[],
  listPulls: () => Promise<Pull[]>,
): Promise<{ finished: number[]; hasLostMerge: boolean } | undefined> {
  const numbers = await pullNumbers(repo, remote);
  const unsettled = new Set(numbers);
  for (const number of settled) unsettled.delete(number);
  const pulls = unsettled.size > 0 ? await listPulls().catch(() => undefined) : undefined;
  if (!pulls) return undefined;
  const open = new Set(pulls.filter(({ state }) => state === "open").map(({ number }) => number));
  const merged = pulls.filter(({ state, number }) => state === "merged" && unsettled.has(number));
  return {
    finished: numbers.filter((number) => !open.has(number)),
    hasLostMerge: (await lostAmong(repo, tip, merged)).size > 0,
  };
}

/** A forge may name any commit as a pull request's merge, even one that took none of its changes. */
export async function leftUnchanged(
  repo: Repo,
  start: string | undefined,
  mergeCommit: string | undefined,
  paths: readonly string[],
): Promise<boolean> {
  const [merge] = await lookUp(repo, distinct([mergeCommit]));
  return merge !== undefined && (await differences(repo, start, merge.oid, paths)).length === 0;
}
