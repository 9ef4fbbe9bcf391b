// While the reviewer is on for an agent, each of its sessions leaves a redacted trail, from which the passages are taken.

import { accountOf } from "../../agents/profiles.ts";
import type { AgentName } from "../../model/agents.ts";
import type { Moment, Source } from "../../model/reflection.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";
import type { Findings } from "../../rules/session/findings.ts";
import type { Fix } from "../../rules/session/open-failures.ts";
import { keptMoment, momentOfCall } from "../../rules/session/trajectory.ts";
import { startReviewer } from "../../system/background.ts";
import { withTilde } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf } from "./agent-session.ts";

const MOMENTS_IN_MEMORY = 200;
const CORRECTION_CHARS = 400;

/** `reviewEnabled` was agreed to when DSH alone had a reviewer, so it speaks for no other agent. */
export function isReviewed(machine: Needs<"settings">, agent: AgentName): boolean {
  try {
    const { reviewEnabled, reviewAgents } = machine.settings();
    return agent === "dsh" ? reviewEnabled : reviewAgents.includes(agent);
  } catch {
    // Settings that cannot be read are no agreement.
    return false;
  }
}

/** Adds an event to its session's trail, and starts the reviewer if it has work. Only a turn's end waits for this. */
export async function followForReviewer(
  session: AgentSession,
  happening: Happening,
  findings: Findings,
  fixes: readonly Fix[],
): Promise<void> {
  const moment = momentOf(session.agent, happening, findings, fixes);
  const { program } = session.caller;
  if (moment) addToTrail(session, moment, findings.step?.met.find(({ line }) => line)?.line);
  // DSH runs the reviewer in its own process.
  if (!program || program === "dsh" || !isReviewed(session.host.machine, program)) return;

  const { machine } = session.host;
  const queue = machine.state.reflections.of(program);
  // Work that failed, or that an exit left behind, is taken up when a session begins.
  const begins = findings.briefing !== undefined && session.agent === ROOT_AGENT;
  if (happening.kind !== "turn-end" && !begins) return;
  const starting = inTrailOrder(session, async () => {
    if (begins) await queue.clearAway();
    const hasWork = begins
      ? (await queue.jobs()).length + (await queue.flaggedTrails()).length > 0
      : queue.trailOf(session.id).isFlagged;
    if (hasWork) startReviewer(program, machine.options);
  });
  // A headless agent ends its server as soon as it has this answer.
  if (happening.kind === "turn-end") await starting;
}

/** `line` is what the moment's result must still show once it is shortened. */
export function addToTrail(session: AgentSession, moment: Moment, line?: string): void {
  const { host, recent, id, caller } = session;
  // Callers with no session must not share one trail.
  if (!caller.program || id === "") return;
  if (isReviewed(host.machine, caller.program))
    void inTrailOrder(session, () => saveMoment(session, moment, line));
  else if (recent && recent.push(moment) > MOMENTS_IN_MEMORY) recent.splice(1, 1);
}

export async function saveMoment(session: AgentSession, moment: Moment, line?: string): Promise<void> {
  const { machine } = session.host;
  const caller = callerOf(session);
  if (!caller.program) return;
  const trail = machine.state.reflections.of(caller.program).trailOf(session.id);
  const { branch } = await machine.sharing.placementFor(originOf(caller));
  if (branch === "off") return trail.remove();
  const kept = await keptMoment(moment, (text) => machine.identity.redactor().text(text), line);
  await trail.add(kept, await sourceOf(machine, caller));
}

/** Runs after this process has saved every earlier moment of the session. */
export function inTrailOrder<Result>(
  { host, conversations, id }: AgentSession,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  return host.attempt("Keeping the reviewer's trail", () => conversations.inOrder(`trail of ${id}`, work));
}

export async function sourceOf(
  { identity, options: { env } }: Needs<"identity" | "options">,
  { cwd, otherFolders = [], session, provider, model, program }: Caller,
): Promise<Source> {
  const project = await identity.project(cwd);
  return {
    cwd: withTilde(cwd, env),
    otherFolders: otherFolders.map((folder) => withTilde(folder, env)),
    project: { ...project, folder: withTilde(project.folder, env) },
    session,
    route: { provider, model },
    account: program && accountOf(program, env),
  };
}

function momentOf(
  agent: string,
  happening: Happening,
  { step, correction }: Findings,
  fixes: readonly Fix[],
): Moment | undefined {
  switch (happening.kind) {
    case "request": {
      const moment: Moment = { kind: "user", agent, text: happening.text };
      if (!correction) return moment;
      const text = correction.text.slice(0, CORRECTION_CHARS);
      return { ...moment, raised: [{ kind: "correction", key: correction.key, text, otherSessions: 0 }] };
    }
    case "after-tool":
      return momentOfCall(agent, happening.call, step?.met ?? [], fixes);
    case "recorded":
      return { kind: "recorded", agent, text: "" };
    case "turn-end":
      return { kind: "turn-end", agent, text: happening.said ?? "" };
    default:
      return undefined;
  }
}
