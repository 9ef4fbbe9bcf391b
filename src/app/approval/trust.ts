import type { TeamForge } from "../../forge/forge.ts";
import { isAncestor, log } from "../../git/history.ts";
import { readTexts } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { fetchPullHead, type Remote } from "../../git/transport.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { RuleFiles, Trust } from "../../model/policy.ts";
import { type Pull, skillOfBranch } from "../../model/pulls.ts";
import { compareText } from "../../model/text.ts";
import { objectionTo } from "../../rules/approval/reviewers.ts";
import {
  parsePurged,
  policyProblem,
  rulesAt,
  unapprovedChanges,
} from "../../rules/approval/rules-in-force.ts";
import { skillTrees } from "../../store/skills/skill-folders.ts";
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
    return { founding, checkedUpTo: oid, changes: [] };
  }
  if (problem) throw new WikiSkillError("invalid-policy", problem);
  return undefined;
}

/** Adds to `known` each change of the rules that a reviewer has merged since. */
export async function updateTrust(
  repo: Repo,
  tip: string,
  known: Trust,
  server?: { forge: TeamForge; remote: Remote },
): Promise<TrustCheck> {
  const since = (await isAncestor(repo, known.checkedUpTo, tip)) ? [`^${known.checkedUpTo}`] : [];
  const explained = new Set(known.changes.flatMap(({ commits }) => commits));
  const commits = (await log(repo, ["--no-merges", tip, ...since], RULE_PATHS))
    .map(({ oid }) => oid)
    .filter((oid) => !explained.has(oid));
  const trust = { ...known, changes: [...known.changes] };
  let unknown: string | undefined;
  try {
    if (server) await addApprovedChanges({ repo, tip }, trust, commits, server);
  } catch (error) {
    unknown = messageOf(error);
  }
  const files = await ruleFilesAt(repo, tip);
  const unapproved = unapprovedChanges(rulesAt(trust), files);
  const isComplete = commits.length === 0 || (server && !unknown && unapproved.length === 0);
  return {
    trust: isComplete ? { ...trust, checkedUpTo: tip } : trust,
    unapproved,
    unknown,
    listed: new Set(parsePurged(files.purged)),
  };
}

async function addApprovedChanges(
  { repo, tip }: { repo: Repo; tip: string },
  trust: Trust,
  commits: readonly string[],
  { forge, remote }: { forge: TeamForge; remote: Remote },
): Promise<void> {
  const merged = new Map<number, { pull: Pull; commits: string[] }>();
  for (const commit of commits) {
    for (const pull of await forge.introducing(commit)) {
      merged.set(pull.number, { pull, commits: [...(merged.get(pull.number)?.commits ?? []), commit] });
    }
  }
  // A purge rewrites history, and GitHub knows a pull request only by the commits that it had then.
  if (commits.some((commit) => ![...merged.values()].some((found) => found.commits.includes(commit)))) {
    for (const pull of await forge.list()) {
      const isKnown = merged.has(pull.number) || trust.changes.some((change) => change.pull === pull.number);
      if (pull.state !== "merged" || isKnown || skillOfBranch(pull.branch)) continue;
      if (!(await isAncestor(repo, pull.mergeCommit, tip))) merged.set(pull.number, { pull, commits: [] });
    }
  }
  // In order of merging, since each change decides who may approve the next.
  for (const { pull, commits: brought } of [...merged.values()].sort((a, b) =>
    compareText(a.pull.closedAt ?? "", b.pull.closedAt ?? ""),
  )) {
    const { closedAt: at = "" } = pull;
    const merge = await forge.mergeOf(pull);
    if (objectionTo(merge, rulesAt(trust, at).policy)) continue;
    const start = await startOf({ repo, fetchHead: () => fetchPullHead(repo, remote, pull) }, pull);
    const before = await ruleFilesAt(repo, start);
    const after = await ruleFilesAt(repo, pull.head);
    trust.changes.push({ at, by: merge.by?.login ?? "", pull: pull.number, commits: brought, before, after });
  }
}
