import { pack } from "../../git/packing.ts";
import { moveRef } from "../../git/refs.ts";
import { push, untilPushed } from "../../git/transport.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { pushGapMs } from "../../model/pace.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import type { Held } from "../../rules/skills/intents.ts";
import { REFS } from "../../store/records/branches.ts";
import { Snapshot } from "../../store/records/snapshot.ts";
import { type Exchange, knowledgeTip, markPushed, rebuildShared } from "../../store/sync/exchange.ts";
import { type FetchedTeam, fetchTeam, teamOf, unapprovedWarning } from "../approval/connection.ts";
import { commitCompiled, isCompileDue, planCompile } from "../lessons/compile.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { advanceLocalProposals } from "../proposals/local.ts";
import { reconcileSkills } from "../skills/installs.ts";
import { erasePurged } from "./purge.ts";
import { fileUsage } from "./usage-files.ts";

export interface Synced {
  /** False if the remote could not be fetched or pushed to. Nothing is lost. */
  ok: boolean;
  error?: string;
  pulled: number;
  pushed: number;
  /** Skills that this sync installed or updated. */
  installed: string[];
  withdrawn: string[];
  /** Skills on the branch that this machine does not install. */
  withheld: Held[];
  vanished: number;
  warnings: string[];
}

interface Traffic {
  team?: FetchedTeam;
  wasRewritten?: boolean;
  pulled: number;
  pushed: number;
  warnings: (string | undefined)[];
}

/** Exchanges records with the remote, then installs and withdraws skills. */
export async function sync(machine: Machine, vanished?: Exchange["vanished"]): Promise<Synced> {
  const { store } = machine;
  await store.create();
  return machine.state.withLock("sync", async () => {
    const traffic: Traffic = { pulled: 0, pushed: 0, warnings: [] };
    await fileUsage(machine).catch((error: unknown) => traffic.warnings.push(messageOf(error)));
    traffic.warnings.push(await machine.store.committer.commit());
    const isJoined = machine.settings().remote !== undefined;
    const failure = isJoined ? await exchangeRecords(machine, traffic, vanished).catch(messageOf) : undefined;

    machine.progress("Checking skills");
    await advanceLocalProposals(machine);
    const { installed, withdrawn, withheld, notes } = await reconcileSkills(machine, traffic.team);
    const { failure: lastFailure } = await machine.state.sync.read();
    await machine.state.sync.update(() => ({
      failure,
      withheld,
      ...(isJoined && !failure && { succeededAt: new Date().toISOString() }),
    }));
    await erasePurged(machine, traffic.wasRewritten ?? false)
      .then(() => pack(store.repo))
      .catch((error: unknown) => traffic.warnings.push(messageOf(error)));

    const { pulled, pushed } = traffic;
    const isNews = failure !== lastFailure || pulled + pushed + installed.length + withdrawn.length > 0;
    const text =
      failure ??
      `Pulled ${pulled}, pushed ${pushed}, installed ${installed.length}, withdrew ${withdrawn.length}.`;
    if (isNews)
      machine.state.activity.append({
        kind: "sync",
        ok: !failure,
        text,
        details: { pulled, pushed, installed, withdrawn },
      });

    const warnings = [
      ...traffic.warnings,
      traffic.team && unapprovedWarning(traffic.team),
      ...notes,
      ...(failure ? [] : await warningsOf(machine)),
    ];
    return {
      ok: !failure,
      error: failure,
      pulled: traffic.pulled,
      pushed: traffic.pushed,
      installed,
      withdrawn,
      withheld,
      vanished: (await machine.knowledge.read()).vanished,
      warnings: warnings.filter((warning) => warning !== undefined),
    };
  });
}

/** Fills in `traffic` as it goes: a push that fails takes nothing away from what was fetched. */
async function exchangeRecords(
  machine: Machine,
  traffic: Traffic,
  vanished: Exchange["vanished"],
): Promise<undefined> {
  const { repo } = machine;
  const team = await teamOf(machine);
  const recordsIn = (paths: readonly string[]): number =>
    paths.filter((path) => path.startsWith(PATHS.raw)).length;

  await untilPushed(repo, async () => {
    traffic.team = await fetchTeam(machine, team);
    const { policy, purged } = rulesAt(traffic.team.trust);
    const branch = policy.knowledgeBranch ?? team.skillsBranch;
    const remoteTip = await knowledgeTip(repo, branch, traffic.team.tip);
    const withheld = vanished === "restore" ? [] : (await machine.state.purges.read()).withheld;
    const exchange = {
      author: await machine.identity.author(),
      purged,
      listed: new Set([...traffic.team.listed, ...withheld]),
      vanished,
    };
    const rebuilt = await machine.store.committer.withBranches(() =>
      rebuildShared(repo, remoteTip, exchange),
    );
    traffic.wasRewritten ||= rebuilt.wasRewritten;
    traffic.pulled += recordsIn(rebuilt.pulled);

    const tip =
      policy.compiler === "machines"
        ? await withCompiledWiki(machine, rebuilt.tip, purged, traffic)
        : rebuilt.tip;
    if (!tip || tip === remoteTip || (await isTooSoon(machine))) return true;
    machine.progress("Pushing");
    if (!(await push(repo, team.remote, tip, branch))) return false;
    await markPushed(repo, tip, exchange);
    await machine.state.sync.update(() => ({ pushedAt: Date.now() }));
    traffic.pushed = recordsIn(rebuilt.outgoing);
    return true;
  });
}

/** A sync that a person asked for always pushes. */
async function isTooSoon(machine: Needs<"options" | "knowledge" | "state">): Promise<boolean> {
  if (!machine.options.isBackground) return false;
  const { pushedAt = 0 } = await machine.state.sync.read();
  const { catalog } = await machine.knowledge.read();
  return Math.abs(Date.now() - pushedAt) < pushGapMs(catalog.statistics.writers.values(), Date.now());
}

async function withCompiledWiki(
  machine: Needs<"identity" | "knowledge" | "repo">,
  tip: string | undefined,
  purged: ReadonlySet<string>,
  traffic: Traffic,
): Promise<string | undefined> {
  const { repo } = machine;
  if (!tip || !(await isCompileDue(machine, tip))) return tip;
  try {
    const compiled = await commitCompiled(
      repo,
      tip,
      await planCompile(repo, new Snapshot(repo), tip, purged),
      await machine.identity.author(),
    );
    // If a record has just landed on the branch, the pages wait for the next sync.
    return compiled && (await moveRef(repo, REFS.shared, compiled, tip)) ? compiled : tip;
  } catch (error) {
    // An older machine leaves the pages to newer ones, and its records still flow.
    if (codeOf(error) !== "needs-upgrade") throw error;
    traffic.warnings.push(messageOf(error));
    return tip;
  }
}
