import type { NewCommit } from "../../git/commits.ts";
import { writeCommits } from "../../git/commits.ts";
import { moveRef } from "../../git/refs.ts";
import { push, untilPushed } from "../../git/transport.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { pushGapMs } from "../../model/pace.ts";
import { isUnattended } from "../../model/process-kind.ts";
import { rulesAt } from "../../rules/approval/rules-in-force.ts";
import { REFS } from "../../store/records/branches.ts";
import { Snapshot } from "../../store/records/snapshot.ts";
import type { Exchange, Rebuilt } from "../../store/sync/exchange.ts";
import { knowledgeTip, markPushed, rebuildShared } from "../../store/sync/exchange.ts";
import type { Sending } from "../../store/sync/send.ts";
import { mayConcernAPart, narrowed, pathsIn, sendInParts } from "../../store/sync/send.ts";
import type { FetchedTeam } from "../approval/connection.ts";
import { fetchTeam, teamOf } from "../approval/connection.ts";
import { COMPILE_SUBJECT, isCompileDue, planCompile } from "../lessons/compile.ts";
import type { Machine, Needs } from "../machine/machine.ts";

export interface Traffic {
  team?: FetchedTeam;
  wasRewritten?: boolean;
  pulled: number;
  pushed: number;
  warnings: (string | undefined)[];
}

/** A sync that a person asked for always pushes. */
async function isTooSoon(machine: Needs<"kind" | "knowledge" | "state">): Promise<boolean> {
  if (!isUnattended(machine.kind)) return false;
  const { pushedAt = 0 } = await machine.state.sync.read();
  const { catalog } = await machine.knowledge.read();
  return Math.abs(Date.now() - pushedAt) < pushGapMs(catalog.statistics.writers.values(), Date.now());
}

/** Fills in `traffic` as it goes: a push that fails takes nothing away from what was fetched. */
export async function exchangeRecords(
  machine: Machine,
  traffic: Traffic,
  vanished: Exchange["vanished"],
): Promise<undefined> {
  const { repo } = machine;
  let team = await teamOf(machine);
  await untilPushed(repo, async () => {
    const fetched = await fetchTeam(machine, team);
    team = fetched;
    traffic.team = { ...fetched, wasRewritten: fetched.wasRewritten || traffic.team?.wasRewritten === true };
    const { policy, purged } = rulesAt(fetched.trust);
    const branch = policy.knowledgeBranch ?? fetched.skillsBranch;
    const remoteTip = await knowledgeTip(repo, branch, fetched.tip);
    const withheld = vanished === "restore" ? [] : (await machine.state.purges.read()).withheld;
    const exchange = {
      author: await machine.identity.author(),
      purged,
      listed: new Set([...fetched.listed, ...withheld]),
      vanished,
    };
    const rebuilt = await machine.store.committer.withBranches(() =>
      rebuildShared(repo, remoteTip, exchange),
    );
    traffic.wasRewritten ||= rebuilt.wasRewritten;
    traffic.pulled += recordsIn(rebuilt.pulled);
    if (machine.settings().readOnly || (await isTooSoon(machine))) return true;
    const round = {
      sending: { repo, remote: fetched.remote, branch },
      rebuilt,
      exchange,
      compiles: policy.compiler === "machines",
    };
    const hasRefused = (await machine.state.sync.read()).refused.length > 0;
    if (hasRefused) return pushAroundRefused(machine, round, traffic);
    return pushAll(machine, round, remoteTip, traffic).catch((error: unknown) => {
      if (!mayConcernAPart(error)) throw error;
      return pushAroundRefused(machine, round, traffic);
    });
  });
}

/** One attempt to get the shared branch onto the remote. */
interface Round {
  sending: Sending;
  rebuilt: Rebuilt;
  exchange: Exchange;
  /** The team has no bot, so machines compile the pages. */
  compiles: boolean;
}

function recordsIn(paths: readonly string[]): number {
  return paths.filter((path) => path.startsWith(PATHS.raw)).length;
}

/** The usual case: records and pages go in one push. False means that someone else pushed first. */
async function pushAll(
  machine: Needs<"knowledge" | "repo" | "state" | "progress">,
  round: Round,
  remoteTip: string | undefined,
  traffic: Traffic,
): Promise<boolean> {
  const { repo, remote, branch } = round.sending;
  const records = round.rebuilt.tip ?? round.rebuilt.base;
  const compiled = await writeCommits(repo, records, await pagesFor(machine, round, records, traffic));
  // If a record has just landed on the branch, the pages wait for the next sync.
  const hasPages =
    compiled !== undefined && compiled !== records && (await moveRef(repo, REFS.shared, compiled, records));
  const tip = hasPages ? compiled : records;
  if (tip === remoteTip) return true;
  machine.progress("Pushing");
  if (!(await push(repo, remote, tip, branch))) return false;
  await markPushed(repo, tip, round.exchange);
  await machine.state.sync.update(() => ({ pushedAt: Date.now() }));
  traffic.pushed += recordsIn(pathsIn(round.rebuilt.outgoing));
  return true;
}

/** Pushes all that the server will take. The rest stays on the shared branch, and a person's sync tries it again. */
async function pushAroundRefused(
  machine: Needs<"kind" | "knowledge" | "repo" | "state" | "store" | "progress">,
  round: Round,
  traffic: Traffic,
): Promise<boolean> {
  const { sending, rebuilt, exchange } = round;
  const outgoing = new Set(pathsIn(rebuilt.outgoing));
  const earlier = (await machine.state.sync.read()).refused.filter(({ path }) => outgoing.has(path));
  const fresh = narrowed(rebuilt.outgoing, (path) => earlier.every((file) => file.path !== path));
  const retried = isUnattended(machine.kind)
    ? []
    : earlier.map((file) => narrowed(rebuilt.outgoing, (path) => path === file.path));
  machine.progress("Pushing in parts");
  const sent = await sendInParts(sending, rebuilt.base, [fresh, ...retried]);
  const refused = new Map([...earlier, ...sent.refused].map((file) => [file.path, file]));
  for (const path of sent.paths) refused.delete(path);
  await machine.state.sync.update(() => ({ refused: [...refused.values()], pushedAt: Date.now() }));
  traffic.pushed += recordsIn(sent.paths);
  if (sent.wasOvertaken) return false;

  const pages = await sendInParts(sending, sent.tip, [await pagesFor(machine, round, sent.tip, traffic)]);
  traffic.warnings.push(
    ...pages.refused.slice(0, 1).map(({ path, reason }) => `The page ${path} is out of date. ${reason}`),
  );
  await machine.store.committer.withBranches(() =>
    rebuildShared(sending.repo, pages.tip, { ...exchange, vanished: undefined }),
  );
  return true;
}

async function pagesFor(
  machine: Needs<"knowledge" | "repo">,
  { compiles, exchange }: Round,
  tip: string,
  traffic: Traffic,
): Promise<NewCommit[]> {
  const { repo } = machine;
  if (!compiles || !(await isCompileDue(machine, tip))) return [];
  try {
    const { changes } = await planCompile(repo, new Snapshot(repo), tip, exchange.purged);
    return [{ message: `${COMPILE_SUBJECT}\n`, author: exchange.author, changes }];
  } catch (error) {
    // An older machine leaves the pages to newer ones, and its records still flow.
    if (codeOf(error) !== "needs-upgrade") throw error;
    traffic.warnings.push(messageOf(error));
    return [];
  }
}
