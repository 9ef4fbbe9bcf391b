// Answers the events that need the wiki, by the same `AgentSession` that DSH drives.

import { distinct } from "../../model/collections.ts";
import { codeOf } from "../../model/errors.ts";
import type { Conversation } from "../../model/session.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import { withLoad } from "../../rules/session/state.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import { withTilde } from "../../system/environment.ts";
import { startSync } from "../../system/worker.ts";
import type { Caller } from "../machine/caller.ts";
import { originOf } from "../machine/sharing.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { AgentSession, newFamily } from "../sessions/agent-session.ts";
import { noteSkillLoad } from "../sessions/usage.ts";
import type { HookAnswer, HookEvent, HookProcess } from "./events.ts";
import { HookHost } from "./hook-host.ts";

const HABITS = { recall: true, nudge: true, isObserved: true };
/** More output than this could not be read within a hook's time. */
const OUTPUT_CHARS = 4_000_000;

export async function fullAnswer(event: HookEvent, process: HookProcess): Promise<HookAnswer> {
  const host = new HookHost(process);
  const { program } = process;
  const { session, cwd, model } = event;
  const caller: Caller = { host: program, program, isAgent: true, knowsWorkspace: true, cwd, session, model };
  if (event.kind === "before-tool")
    return (await import("./guard-answer.ts")).guardAnswer(host, caller, event);

  await host.attempt("Starting a sync", () => syncIfDue(host, event));
  const loads = await host.attempt("Noting a skill", () => noteLoads(host, caller, event));
  // A store that cannot be read is for the briefing to report. One that is busy will answer the next event.
  await host.machine.knowledge.read().catch((error: unknown) => {
    if (codeOf(error) === "busy") throw error;
  });

  const { conversations } = host.machine.state;
  const isOff = await host.attempt("Placing the project", async () => {
    return (await host.machine.sharing.placementFor(originOf(caller))).branch === "off";
  });
  const context = await conversations.update(session, async (conversation) => {
    const family = conversation.tally ? { tally: conversation.tally } : newFamily();
    family.tally = (loads ?? []).reduce(withLoad, family.tally);
    const habits = { ...HABITS, nudge: !isOff };
    const agent = new AgentSession(host, () => caller, habits, family, conversation.agents[event.agent]);

    const briefing = await briefingFor(event, agent, conversation);
    const note = await noteFor(event, agent);
    conversation.tally = family.tally;
    conversation.agents[event.agent] = isOff ? { ...agent.state, signals: [] } : agent.state;
    if (event.agent === ROOT_AGENT) conversation.folder = withTilde(cwd, process.env);
    return [briefing, note].filter(Boolean).join("\n\n");
  });
  if (event.kind === "turn-end") conversations.clearAway();
  return { context: context || undefined };
}

async function briefingFor(
  event: HookEvent,
  agent: AgentSession,
  conversation: Conversation,
): Promise<string | undefined> {
  const canCarryIt = ["start", "request", "after-tool"].includes(event.kind);
  const isDue =
    event.kind === "system-prompt" || (canCarryIt && conversation.unbriefed.includes(event.agent));
  if (!isDue) return undefined;
  const briefing = await agent.briefing();
  agent.delivered(briefing);
  conversation.unbriefed = conversation.unbriefed.filter((other) => other !== event.agent);
  return briefing;
}

async function noteFor(event: HookEvent, agent: AgentSession): Promise<string | undefined> {
  switch (event.kind) {
    case "request":
      return agent.onRequest(bothEnds(event.text, OUTPUT_CHARS));
    case "after-tool": {
      const { failure } = event.call;
      return agent.onToolCall({ ...event.call, failure: failure && bothEnds(failure, OUTPUT_CHARS) });
    }
    case "turn-end":
      await agent.afterTurn();
      return undefined;
    default:
      return undefined;
  }
}

/** Leaves a receipt for each of our skills that the event loads, and returns their names. */
async function noteLoads({ machine }: HookHost, caller: Caller, event: HookEvent): Promise<string[]> {
  const named = event.kind === "skill-named" ? [event.skill] : "skills" in event ? event.skills : undefined;
  if (!named?.length) return [];
  const installed = (await installedSkills(machine)).map(({ name }) => name);
  const ours = distinct(named).filter((skill) => installed.includes(skill));
  for (const skill of ours)
    await noteSkillLoad(machine, caller, skill, event.kind === "after-tool" ? "skill-load" : "name-gesture");
  return ours;
}

/** A session's start fetches what is new. A turn's end sends what it recorded, since it may be the last. */
async function syncIfDue({ machine, settings }: HookHost, event: HookEvent): Promise<void> {
  const isStart =
    event.kind === "start" || event.kind === "system-prompt" || ("mayBeFirst" in event && event.mayBeFirst);
  if (event.agent !== ROOT_AGENT || !(isStart || event.kind === "turn-end") || !machine.settings().remote)
    return;

  // The sync installs a project's skills only in checkouts that it knows.
  await machine.identity.project(event.cwd);
  const { succeededAt } = await machine.state.sync.read();
  const isStale = !succeededAt || Date.now() - Date.parse(succeededAt) > settings.syncSeconds * 1000;
  const wantsNews =
    (isStale || event.kind === "start" || event.kind === "system-prompt") && !machine.state.isLocked("sync");
  if (wantsNews || (await machine.sharing.hasUnsent())) startSync(machine.state.root, machine.options);
}
