import type { HookedAgent } from "../../model/agents.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import type { Answer, SessionEvent } from "../../model/session-events.ts";
import { startSync } from "../../system/worker.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { answerEvent } from "../sessions/engine.ts";
import type { SessionHost } from "../sessions/session-host.ts";

/** The agent that a hook speaks for. */
export function hookedSession(
  host: SessionHost,
  program: HookedAgent,
  { session, agent, cwd, model }: SessionEvent,
): AgentSession {
  return {
    host,
    id: session,
    agent,
    caller: { host: program, program, isAgent: true, cwd, session, model },
    features: { recall: true, nudge: true, isObserved: true },
    conversations: host.machine.state.conversations,
  };
}

export function answerHook(host: SessionHost, program: HookedAgent, event: SessionEvent): Promise<Answer> {
  void host.attempt("Starting a sync", () => syncIfDue(host, event));
  return answerEvent(hookedSession(host, program, event), event);
}

/** A session's start fetches what is new. A turn's end sends what it recorded, since it may be the last. */
async function syncIfDue({ machine, settings }: SessionHost, event: SessionEvent): Promise<void> {
  const opens = ["start", "fork", "system-prompt"].includes(event.kind);
  const isStart = opens || ("mayBeFirst" in event && event.mayBeFirst);
  if (event.agent !== ROOT_AGENT || !(isStart || event.kind === "turn-end") || !machine.settings().remote)
    return;

  // The sync installs a project's skills only in checkouts that it knows.
  await machine.identity.project(event.cwd);
  const { succeededAt } = await machine.state.sync.read();
  const isStale = !succeededAt || Date.now() - Date.parse(succeededAt) > settings.syncSeconds * 1000;
  const wantsNews = (isStale || opens) && !machine.state.isLocked("sync");
  if (wantsNews || (await machine.sharing.hasUnsent())) startSync(machine.state.root, machine.options);
}
