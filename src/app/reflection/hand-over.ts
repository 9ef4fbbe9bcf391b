// Turns a session's trail into a job for the reviewer.

import type { AgentName } from "../../model/agents.ts";
import { MINUTE_MS } from "../../model/durations.ts";
import type { Matter, ReflectionJob, Source } from "../../model/reflection.ts";
import { everythingIn, passagesAbout, unrecordedIn } from "../../rules/reflection/passages.ts";
import { reviewTask } from "../../rules/reflection/prompts.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import type { JobFile, Trail, TrailSoFar } from "../../store/reflections.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

/** A session that has been silent for this long was ended before its turn was. */
const ABANDONED_MS = 30 * MINUTE_MS;
/** A matter that the reviewer has passed over this often is not paid for again. */
const JUDGEMENTS = 2;

type Parts = Needs<"options" | "settings" | "identity" | "knowledge" | "state">;

export function jobOf(source: Source, task: string, more: Partial<ReflectionJob> = {}): ReflectionJob {
  return { ...source, kind: "review", task, matters: [], attempts: 0, triedAt: 0, ...more };
}

/** What the reviewer records is evidence from the session that it read, and so counts once with that session's own. */
export function reviewerOf(
  { identity, options: { env } }: Needs<"identity" | "options">,
  agent: AgentName,
  { cwd, otherFolders = [], project, session, route, kind }: Source & Partial<Pick<ReflectionJob, "kind">>,
): Caller {
  const folder = expandPath(cwd, env);
  if (project) identity.assumeProject(folder, { ...project, folder: expandPath(project.folder, env) });
  return {
    host: `${agent}-reviewer`,
    program: agent,
    isAgent: true,
    cwd: folder,
    otherFolders: otherFolders.map((other) => expandPath(other, env)),
    knowsWorkspace: true,
    session,
    model: route.model,
    isUnseen: kind === "mined",
  };
}

/** Tells whether a matter still lacks a lesson, and is worth the reviewer's time. */
export async function opennessFor(machine: Parts, caller: Caller): Promise<(matter: Matter) => boolean> {
  const library = await machine.knowledge.libraryFor(caller);
  const { judged } = await machine.state.reflections.state.read();
  return ({ kind, key, text }) =>
    (judged[key] ?? 0) < JUDGEMENTS && (kind === "correction" || library.recall(text) === undefined);
}

/** Queues the matters that went unrecorded in each session whose turn is over. */
export async function handOverMatters(machine: Parts, agent: AgentName): Promise<void> {
  // Without the lock, two that read a trail side by side would each queue its matters.
  for (const trail of await machine.state.reflections.of(agent).flaggedTrails())
    await machine.state.withLock("hand-over", () => handOverMattersOf(machine, agent, trail));
}

async function handOverMattersOf(machine: Parts, agent: AgentName, trail: Trail): Promise<void> {
  const queue = machine.state.reflections.of(agent);
  const soFar = await trail.read();
  const { moments, handedOver, source } = soFar;
  const end = endOfLastTurn(soFar);
  if (source && end > handedOver) {
    const isOpen = await opennessFor(machine, reviewerOf(machine, agent, source));
    const raised = unrecordedIn(moments, handedOver).filter(({ at, matter }) => at < end && isOpen(matter));
    const matters = raised.map(({ matter }) => matter);
    const passages = passagesAbout(moments, raised, machine.settings().maxTranscriptChars);
    if (matters.length > 0) await queue.add(jobOf(source, reviewTask(passages, matters), { matters }));
    await trail.noteHandedOver(end);
  }
  // A hook may have raised another matter meanwhile, so the trail is read again once its flag is down.
  await trail.flag(false);
  const now = await trail.read();
  await trail.flag(unrecordedIn(now.moments, now.handedOver).length > 0);
}

/** Queues all that a session has done since it was last handed over, if that is at least `steps` model steps. */
export async function handOverEverything(
  machine: Needs<"settings" | "state">,
  agent: AgentName,
  trail: Trail,
  steps: number,
): Promise<JobFile | undefined> {
  const { moments, handedOver, source, earlier } = await trail.read();
  const fresh = moments.slice(handedOver);
  const passages = bothEnds(earlier + everythingIn(fresh), machine.settings().maxTranscriptChars);
  const taken = fresh.filter(({ kind }) => kind === "call" || kind === "turn-end").length;
  if (!source || passages === "" || taken < steps) return undefined;
  const matters = unrecordedIn(moments, handedOver).map(({ matter }) => matter);
  const file = await machine.state.reflections.of(agent).add(jobOf(source, reviewTask(passages, matters)));
  await trail.noteHandedOver(moments.length);
  return file;
}

function endOfLastTurn({ moments, idleMs }: TrailSoFar): number {
  return idleMs > ABANDONED_MS
    ? moments.length
    : moments.findLastIndex(({ kind }) => kind === "turn-end") + 1;
}
