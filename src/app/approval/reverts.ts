import type { LoggedCommit } from "../../git/history.ts";
import { isAncestor, log } from "../../git/history.ts";
import { lookUp } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { distinct } from "../../model/collections.ts";
import { skillFolder } from "../../model/layout.ts";
import type { Proof, Pull } from "../../model/pulls.ts";
import { proposalBranch } from "../../model/pulls.ts";
import { sameLogin } from "../../rules/approval/reviewers.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { lostAmong } from "./branch-pulls.ts";
import type { Venue } from "./venue.ts";
import { spanOf } from "./venue.ts";

/** A version of a skill, and the merge that brought it. */
export interface Merged {
  skill: string;
  tree?: string;
  pull: number;
  at: string;
  commit?: string;
  before?: string;
}

/** What took a version back. */
export interface Revert {
  commit?: string;
  at: string;
  by: string;
  /** The commit's message, where git showed the revert. */
  message?: string;
}

/**
 * The first commit after a merge that removed the skill or put back any earlier version of it. A newer
 * version is no revert, so reverting that one brings this one back into force. It needs no network.
 */
export async function revertInHistory(repo: Repo, tip: string, merged: Merged): Promise<Revert | undefined> {
  const isInHistory = await isAncestor(repo, merged.commit, tip);
  const range = isInHistory ? ["--ancestry-path", `${merged.commit}..${tip}`] : [`--since=${merged.at}`, tip];
  const later = await versionsIn(repo, range, merged.skill);
  if (later.every(({ tree }) => tree === merged.tree)) return undefined;
  const earlier = await earlierVersions(repo, merged);
  // Where history was rewritten, what the merge was built on is no answer to it.
  const revert = later.find(
    ({ commit, tree }) => (tree === undefined || earlier.trees.has(tree)) && !earlier.commits.has(commit.oid),
  );
  if (!revert) return undefined;
  const { oid, at, author, message } = revert.commit;
  return { commit: oid, at, by: author.name, message };
}

/** The same from the forge's record, which a force push cannot change: a later pull request that took the version back. */
export async function revertOnForge(
  venue: Venue,
  pulls: readonly Pull[],
  merged: Merged,
): Promise<Revert | undefined> {
  const own = pulls.find(({ number }) => number === merged.pull);
  const mergedAt = own?.closedAt ?? merged.at;
  const later = pulls.filter(
    ({ state, number, closedAt = "" }) =>
      state === "merged" && (closedAt > mergedAt || (closedAt === mergedAt && number > merged.pull)),
  );
  const lost = await lostAmong(venue.repo, venue.tip, later);
  for (const pull of later.toReversed()) {
    const isRollback =
      pull.branch === proposalBranch("revert", merged.skill) &&
      sameLogin(pull.author, venue.policyAt(pull.closedAt).bot);
    if (!isRollback && !lost.has(pull)) continue;
    const { before, tree } = await spanOf(venue, { ...pull, skill: merged.skill });
    if (tree === before && !isRollback) continue;
    if (own) await venue.fetchHead(own);
    const isUndone =
      tree === undefined || (await earlierVersions(venue.repo, merged, own?.head)).trees.has(tree);
    if (isUndone) return { commit: pull.mergeCommit, at: pull.closedAt ?? mergedAt, by: pull.author };
  }
  return undefined;
}

/** Needs no network, so a revert takes effect even when the forge does not answer. */
export async function isReverted(
  repo: Repo,
  tip: string,
  { skill, tree, venue, merge }: Proof,
  skillLedger: SkillLedger,
): Promise<boolean> {
  if (!merge) return false;
  if (skillLedger.isReverted({ venue, skill, pull: merge.pull })) return true;
  return (await revertInHistory(repo, tip, { ...merge, skill, tree })) !== undefined;
}

async function versionsIn(
  repo: Repo,
  range: readonly string[],
  skill: string,
): Promise<{ commit: LoggedCommit; tree?: string }[]> {
  const folder = skillFolder(skill);
  const commits = await log(repo, range, [folder]);
  const trees = await lookUp(
    repo,
    commits.map(({ oid }) => `${oid}:${folder}`),
  );
  return commits.map((commit, index) => ({ commit, tree: trees[index]?.oid }));
}

async function earlierVersions(
  repo: Repo,
  merged: Merged,
  head?: string,
): Promise<Record<"trees" | "commits", Set<string>>> {
  const ends = distinct((await lookUp(repo, distinct([merged.commit, head]))).map((object) => object?.oid));
  const versions = ends.length > 0 ? await versionsIn(repo, ends, merged.skill) : [];
  const trees = distinct([merged.before, ...versions.map(({ tree }) => tree)]).filter(
    (tree) => tree !== merged.tree,
  );
  return { trees: new Set(trees), commits: new Set(versions.map(({ commit }) => commit.oid)) };
}
