import { isAncestor, log } from "../../git/history.ts";
import { differences, readTexts } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { fetchPullHead } from "../../git/transport.ts";
import { DAY_MS } from "../../model/durations.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { RuleFiles, Trust } from "../../model/policy.ts";
import { type Pull, skillOfBranch } from "../../model/pulls.ts";
import { compareText } from "../../model/text.ts";
import { canBeVouchedFor, objectionTo } from "../../rules/approval/reviewers.ts";
import {
  parsePurged,
  policyProblem,
  rulesAt,
  unapprovedChanges,
} from "../../rules/approval/rules-in-force.ts";
import { skillTrees } from "../../store/skills/skill-folders.ts";
import type { Server } from "./branch-pulls.ts";
import { leftUnchanged } from "./branch-pulls.ts";
import type { PullEnds } from "./venue.ts";
import { startOf } from "./venue.ts";

const TEXT_PATHS = [PATHS.policy, PATHS.rubric, PATHS.purged];
export const RULE_PATHS = [...TEXT_PATHS, PATHS.cases];

export interface TrustCheck {
  trust: Trust;
  /** What the branch says that is not in force. */
  unapproved: string[];
  /** The ids on the branch's purge list, in force or not. */
  listed: ReadonlySet<string>;
  /** Why it is not known whether those changes were approved. */
  unknown?: string;
}

export async function ruleFilesAt(repo: Repo, commit: string | undefined): Promise<RuleFiles> {
  const texts = await readTexts(repo, commit, TEXT_PATHS);
  const [policy = "", rubric = "", purged = ""] = TEXT_PATHS.map((path) => texts.get(path));
  return { policy, rubric, purged, cases: Object.fromEntries(await skillTrees(repo, commit, PATHS.cases)) };
}

/** The rules as first committed, or undefined if the branch has never had a policy. */
export async function foundingTrust(repo: Repo, tip: string): Promise<Trust | undefined> {
  const commits = (await log(repo, [tip], [PATHS.policy])).filter(({ changes }) =>
    changes.some(({ after }) => after),
  );
  let problem: string | undefined;
  for (const [index, { oid }] of commits.entries()) {
    const founding = await ruleFilesAt(repo, oid);
    problem = policyProblem(founding.policy);
    if (problem) continue;
    // Merging in an unrelated history would otherwise let anyone supply the "first" policy.
    for (const later of commits.slice(index + 1)) {
      if (await isAncestor(repo, oid, later.oid)) continue;
      const which = `commits ${oid.slice(0, 10)} and ${later.oid.slice(0, 10)}`;
      throw new WikiSkillError(
        "invalid-policy",
        `${PATHS.policy} has two origins, ${which}. Remove one from the branch's history.`,
      );
    }
    return { founding, checkedUpTo: oid, changes: [], harmless: [], ruleMerges: [] };
  }
  if (problem) throw new WikiSkillError("invalid-policy", problem);
  return undefined;
}

/** Whether the forge has to be asked. A rewrite can hide a merge from git, so it is also asked once a day. */
export async function mayHaveNewRules(
  repo: Repo,
  tip: string,
  { checkedUpTo, listedAt }: Trust,
): Promise<boolean> {
  if (listedAt === undefined || Math.abs(Date.now() - Date.parse(listedAt)) > DAY_MS) return true;
  if (!(await isAncestor(repo, checkedUpTo, tip))) return true;
  return (await differences(repo, checkedUpTo, tip, RULE_PATHS)).length > 0;
}

/** Adds to `known` each change of the rules that a reviewer has merged. Without `source`, it only compares them with the branch. */
export async function updateTrust(
  repo: Repo,
  tip: string,
  known: Trust,
  source?: { server: Server; pulls(): Promise<Pull[]> },
): Promise<TrustCheck> {
  const trust = structuredClone(known);
  let unknown: string | undefined;
  if (source) {
    const { server } = source;
    try {
      await noteRuleMerges(server, trust, await source.pulls());
      trust.listedAt = new Date().toISOString();
    } catch (error) {
      unknown = messageOf(error);
    }
    // What the forge has said so far counts, even if it has stopped answering.
    await applyRuleMerges(server, trust).catch((error: unknown) => {
      unknown ??= messageOf(error);
    });
  }
  const files = await ruleFilesAt(repo, tip);
  const unapproved = unapprovedChanges(rulesAt(trust), files);
  if (source && !unknown && unapproved.length === 0) trust.checkedUpTo = tip;
  if (unknown || unapproved.length > 0) trust.listedAt = undefined;
  return { trust, unapproved, unknown, listed: new Set(parsePurged(files.purged)) };
}

/** git shows which pull requests touch the rules, so the forge is asked only about those that are new. */
async function noteRuleMerges(server: Server, trust: Trust, pulls: readonly Pull[]): Promise<void> {
  const { repo, tip, forge } = server;
  const examined = new Set([
    ...trust.harmless,
    ...trust.ruleMerges.map(({ pull }) => pull.number),
    ...trust.changes.map(({ pull }) => pull),
  ]);
  const fresh = pulls.filter(({ state, number }) => state === "merged" && !examined.has(number)).reverse();
  if (fresh.length === 0) return;
  const touching = new Set((await log(repo, [tip], RULE_PATHS)).map(({ oid }) => oid));
  for (const pull of fresh) {
    const isPlainProposal =
      skillOfBranch(pull.branch) !== undefined && !touching.has(pull.mergeCommit ?? pull.head);
    const changed = isPlainProposal
      ? []
      : await differences(repo, await startAt(server, pull), pull.head, RULE_PATHS);
    const { number, head, base, closedAt } = pull;
    if (
      changed.length === 0 ||
      (await leftUnchanged(repo, await startAt(server, pull), pull.mergeCommit, RULE_PATHS))
    )
      trust.harmless.push(number);
    else trust.ruleMerges.push({ pull: { number, head, base, closedAt }, merge: await forge.mergeOf(pull) });
  }
}

async function applyRuleMerges(server: Server, trust: Trust): Promise<void> {
  let vouchedFor: number[] | undefined;
  // In order of merging, since each change decides who may approve the next.
  const inOrder = trust.ruleMerges.toSorted(
    (a, b) => compareText(a.pull.closedAt ?? "", b.pull.closedAt ?? "") || a.pull.number - b.pull.number,
  );
  for (const { pull, merge } of inOrder) {
    if (trust.changes.some((change) => change.pull === pull.number)) continue;
    const { closedAt: at = "" } = pull;
    const { policy } = rulesAt(trust, at);
    if (objectionTo(merge, policy)) {
      // The way back for a team whose reviewers have all left.
      vouchedFor ??= await server.forge.vouchedFor();
      if (!vouchedFor.includes(pull.number) || !canBeVouchedFor(merge, policy)) continue;
    }
    const before = await ruleFilesAt(server.repo, await startAt(server, pull));
    const after = await ruleFilesAt(server.repo, pull.head);
    trust.changes.push({ at, by: merge.by?.login ?? "", pull: pull.number, commits: [], before, after });
  }
}

function startAt({ repo, remote }: Server, pull: PullEnds): Promise<string | undefined> {
  return startOf({ repo, fetchHead: () => fetchPullHead(repo, remote, pull) }, pull);
}
