import type { ForgeSite } from "../../forge/forge.ts";
import { writeCommits } from "../../git/commits.ts";
import { readRef, remoteRef } from "../../git/refs.ts";
import { createRepo, withScratchRepo } from "../../git/repository.ts";
import type { Repo } from "../../git/run.ts";
import { defaultBranch, fetchBranches, push, untilPushed } from "../../git/transport.ts";
import { collect, type Entry, toEntry } from "../../model/entries.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { Evaluation } from "../../model/ledger.ts";
import { parseRemote } from "../../model/remote.ts";
import { addVotes, joinUsage } from "../../model/usage.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { lookupsIn } from "../../rules/wiki/fold.ts";
import { entryCommits } from "../../store/records/entry-commits.ts";
import { Snapshot } from "../../store/records/snapshot.ts";
import { knowledgeTip } from "../../store/sync/exchange.ts";
import { pullsIntoBranch } from "../approval/branch-pulls.ts";
import { foundingTrust, updateTrust } from "../approval/trust.ts";
import { teamVenue } from "../approval/venue.ts";
import { commitCompiled, planCompile } from "../lessons/compile.ts";
import { advanceProposals } from "../proposals/advance.ts";
import { botAuthor } from "../proposals/branch.ts";
import type { ActionReport } from "./action-summary.ts";
import { forgetUnlisted, memoryChanges, withMemory } from "./memory.ts";

export interface ActionRun {
  env: NodeJS.ProcessEnv;
  token: string;
  remote: string;
  site: ForgeSite;
}

const TIMEOUT_SECONDS = 120;
const RATE_LIMIT_PATIENCE_SECONDS = 180;

/** One run of the Action. It works from the branch tips, whatever event started it. */
export async function runAction(
  run: ActionRun,
  verdicts: readonly Evaluation[],
  cache: string,
): Promise<ActionReport> {
  const env = gitEnvironment(run);
  if (!cache) return withScratchRepo(env, (repo) => work(repo, run, verdicts));
  // It only saves fetching objects. Every ref is fetched again, and every conclusion is drawn again.
  await createRepo({ dir: cache, env });
  return work({ dir: cache, env }, run, verdicts);
}

/** Gives git the token without writing it anywhere. */
export function gitEnvironment({ env, token, remote }: ActionRun): NodeJS.ProcessEnv {
  return {
    ...env,
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${parseRemote(remote).origin}/.extraheader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`,
  };
}

async function work(
  repo: Repo,
  { token, remote: url, site }: ActionRun,
  verdicts: readonly Evaluation[],
): Promise<ActionReport> {
  const remote = { url, timeoutSeconds: TIMEOUT_SECONDS };
  const skillsBranch = await defaultBranch(repo, remote);
  const forge = await site.connect({
    base: skillsBranch,
    token,
    timeoutSeconds: TIMEOUT_SECONDS,
    patienceSeconds: RATE_LIMIT_PATIENCE_SECONDS,
  });
  await fetchBranches(repo, remote);
  const tip = await readRef(repo, remoteRef(skillsBranch));
  const founding = tip && (await foundingTrust(repo, tip));
  if (!tip || !founding) {
    throw new WikiSkillError(
      "not-joined",
      `${skillsBranch} has no ${PATHS.policy}. Set the repository up with \`wikiskill init --remote\`.`,
    );
  }
  const server = { repo, remote, forge, skillsBranch, tip };
  const remembered = await withMemory(repo, tip, founding);
  // Its failure is handled at once, or it would end the process before the wiki is compiled.
  const pulls = pullsIntoBranch(server);
  const known = await pulls.then(
    (listed) => forgetUnlisted(remembered, listed),
    () => remembered,
  );
  const { trust, unapproved, unknown } = await updateTrust(repo, tip, known, { server, pulls: () => pulls });
  const rules = rulesAt(trust);
  const venue = teamVenue(server, site, trust, () => pulls);
  const branch = rules.policy.knowledgeBranch ?? skillsBranch;
  const snapshot = new Snapshot(repo);
  const author = botAuthor(venue);
  let head = await knowledgeTip(repo, branch, tip);
  const { records, ledger, usage, skipped } = collect(await snapshot.at(head), rules.purged);
  const report: ActionReport = {
    records: records.length,
    changed: 0,
    skipped,
    unapproved: unknown ? [] : unapproved,
    steps: [],
    held: [],
  };
  let hasWritten = false;

  /** Adds to the ledger and compiles, in one push, starting over on top of any push that lands meanwhile. */
  const write = (entries: readonly Entry[]): Promise<void> =>
    untilPushed(repo, async (isRetry) => {
      hasWritten = true;
      if (isRetry) {
        await fetchBranches(repo, remote);
        head = await knowledgeTip(repo, branch, tip);
      }
      const noted = await writeCommits(repo, head, [
        ...(await entryCommits(repo, head, [{ author, entries: [...verdicts, ...entries].map(toEntry) }])),
        {
          message: "Note who merged a change to the rules\n",
          author,
          changes: await memoryChanges(repo, head, trust),
        },
      ]);
      const compilation = await planCompile(repo, snapshot, noted, rules.purged);
      const isOurs = rules.policy.compiler === "action";
      const next = isOurs ? await commitCompiled(repo, noted, compilation, author) : noted;
      if (next && next !== head && !(await push(repo, remote, next, branch))) return false;
      head = next;
      report.records = compilation.records;
      report.changed += isOurs ? compilation.changes.length : 0;
      return true;
    });

  try {
    if (unknown)
      throw new WikiSkillError("github-failed", `Cannot tell which rules are in force: ${unknown}`);
    const knowledge = {
      wiki: lookupsIn(records),
      ledger: [...ledger, ...verdicts],
      votes: [
        addVotes(
          new Map(),
          usage.flatMap(({ votes }) => votes),
        ),
      ],
      usageSince: async (time: string) => joinUsage(usage.filter(({ at }) => at >= time)),
      write,
    };
    Object.assign(report, await advanceProposals(venue, rules, knowledge));
  } catch (error) {
    report.failure = messageOf(error);
    // The wiki does not depend on the forge's API.
    if (!hasWritten) await write([]);
  }
  return report;
}
