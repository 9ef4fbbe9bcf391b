import { randomUUID } from "node:crypto";
import { distinct } from "../../model/collections.ts";
import { codeOf } from "../../model/errors.ts";
import { contentId, dayOf, digest } from "../../model/ids.ts";
import {
  addVotes,
  joinUsage,
  type Receipt,
  type SessionRow,
  sumOf,
  type Tally,
  type Usage,
  type Vote,
} from "../../model/usage.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Branch } from "../../store/records/journal.ts";
import { dshSkillDir } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { installedSkills, skillDirs } from "../machine/skill-dirs.ts";

// Only what the team already knows of, its own skills and pattern ids, is ever named in a shared usage file.

/** Undefined in a project that is off, which leaves no trace. */
export function usageBranch(machine: Machine, { cwd }: Caller): Promise<Branch | undefined> {
  return machine.branchFor(cwd).catch((error: unknown) => {
    if (codeOf(error) !== "refused") throw error;
    return undefined;
  });
}

/** Notes that an agent loaded a skill, if WikiSkill installed it. */
export async function noteSkillLoad(
  machine: Machine,
  caller: Caller,
  skill: string,
  via: Receipt["via"],
): Promise<void> {
  const installed = (await installedSkills(machine)).find(({ name }) => name === skill);
  const branch = installed && (await usageBranch(machine, caller));
  if (!branch) return;
  const at = new Date().toISOString();
  await machine.store.usage.note(dayOf(at), installed.proof.venue === "github" ? branch : "local", {
    receipts: [{ at, skill, via }],
  });
}

/** An agent session, or a person on one day, has one vote for each pattern. */
export async function castVote(machine: Machine, caller: Caller, cast: Vote): Promise<void> {
  const wanted = await machine.branchFor(caller.cwd);
  const branch = (await machine.library("all")).isShared(cast.patternId) ? wanted : "local";
  await machine.store.usage.vote(
    today(),
    branch,
    cast,
    digest(`${caller.session ?? caller.defaultSession} ${cast.patternId}`, 16),
  );
}

/** Looks up the team's votes for a pattern, with this machine's of today. */
export async function votesLookup(
  machine: Machine,
): Promise<(pattern: Pick<Pattern, "id" | "aliases">) => Tally> {
  const tallies = [
    (await machine.read()).catalog.votes,
    addVotes(new Map(), machine.store.usage.waitingVotes()),
  ];
  return ({ id, aliases }) =>
    sumOf([id, ...aliases].flatMap((each) => tallies.map((tally) => tally.get(each))));
}

/** The patterns that have had any vote. */
export async function votedPatterns(machine: Machine): Promise<(Pick<Pattern, "id" | "title"> & Tally)[]> {
  const [library, votesFor] = [await machine.library("all"), await votesLookup(machine)];
  const ids = [
    ...library.catalog.votes.keys(),
    ...machine.store.usage.waitingVotes().map(({ patternId }) => patternId),
  ];
  return distinct(ids.map((id) => library.canonical(id)))
    .flatMap((id) => library.find(id) ?? [])
    .map((pattern) => ({ id: pattern.id, title: pattern.title, ...votesFor(pattern) }));
}

/** Writes, or writes again, one agent session's row. */
export async function noteSession(
  machine: Machine,
  caller: Caller,
  row: Omit<SessionRow, "available">,
): Promise<void> {
  const wanted = (await machine.settings()).trackSessions ? await usageBranch(machine, caller) : undefined;
  if (!wanted) return;
  const [library, installed] = [await machine.library("all"), await installedSkills(machine)];
  const mayName = (id: string): boolean => wanted === "local" || library.isShared(id);
  const available = distinct(
    installed.filter(({ proof }) => wanted === "local" || proof.venue === "github").map(({ name }) => name),
  );
  const named: SessionRow = {
    ...row,
    available,
    loaded: row.loaded.filter((skill) => available.includes(skill)),
    shown: row.shown.filter(mayName),
    failures: Object.fromEntries(Object.entries(row.failures).filter(([id]) => mayName(id))),
  };
  await machine.store.usage.note(dayOf(row.at), wanted, { sessions: [named] }, row.id);
}

/** The whole team's usage from the day of `since` on, with what still waits for its daily file. */
export async function usageSince(machine: Machine, since?: string): Promise<Usage> {
  const filed = [...(await machine.read()).catalog.usage(since)].flatMap(({ entries }) => entries);
  return joinUsage([...filed, await machine.store.usage.waiting()]);
}

/** Turns each finished day into this machine's usage file for it. */
export async function fileUsage(machine: Machine): Promise<void> {
  await noteOtherHosts(machine);
  await machine.store.usage.closeDays(today(), async ({ day, branch, key, usage }) => {
    const at = `${day}T23:59:59.999Z`;
    const file = {
      ...(await machine.envelope()),
      type: "usage" as const,
      id: contentId(at, key),
      at,
      ...usage,
    };
    await machine.write({ [branch]: [{ ...file, machine: await machineId(machine) }] });
  });
}

/** Skills in a folder other than DSH's are read by agents that leave no receipts, so their silence is no idleness. */
async function noteOtherHosts(machine: Machine): Promise<void> {
  const dsh = dshSkillDir(machine.options.env);
  const others = machine.options.overrides?.skillDirs
    ? []
    : (await skillDirs(machine)).filter(({ path }) => path !== dsh);
  const installed = others.flatMap((dir) => dir.list());
  for (const [venue, branch] of [
    ["github", "shared"],
    ["local", "local"],
  ] as const) {
    const available = distinct(
      installed.filter(({ proof }) => proof.venue === venue).map(({ name }) => name),
    );
    if (available.length === 0 || !(await machine.settings()).trackSessions) continue;
    const id = digest(`${await machineId(machine)} ${today()} ${venue}`, 12);
    const row = {
      id,
      at: new Date().toISOString(),
      observed: false,
      available,
      shown: [],
      loaded: [],
      failures: {},
    };
    await machine.store.usage.note(today(), branch, { sessions: [row] }, id);
  }
}

/** Random, so that it tells machines apart and says nothing about any. */
export async function machineId({ store }: Machine): Promise<string> {
  let id: string = randomUUID();
  await store.syncState.update(({ machine = id }) => {
    id = machine;
    return { machine };
  });
  return id;
}

function today(): string {
  return dayOf(new Date().toISOString());
}
