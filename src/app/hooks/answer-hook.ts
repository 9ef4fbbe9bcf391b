import type { HookedAgent } from "../../model/agents.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import type { Answer, SessionEvent } from "../../model/session-events.ts";
import { startSync } from "../../system/background.ts";
import { within } from "../../system/clock.ts";
import { isShortLived } from "../../system/environment.ts";
import { runInWorker } from "../../system/worker.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { noticeFor } from "../sessions/announcements.ts";
import { answerEvent } from "../sessions/engine.ts";
import type { SessionHost } from "../sessions/session-host.ts";

const OPENINGS = ["start", "fork", "system-prompt"];
/** Less than a hook's limit there, so that a silent remote still leaves time to answer. */
const SYNC_WAIT_MS = 20_000;

/** The agent that a hook speaks for. */
export function hookedSession(
  host: SessionHost,
  program: HookedAgent,
  { session, agent, cwd, provider, model }: SessionEvent,
): AgentSession {
  return {
    host,
    id: session,
    agent,
    caller: { host: program, program, isAgent: true, cwd, session, provider, model },
    features: { recall: true, nudge: true, isObserved: true },
    conversations: host.machine.state.conversations,
  };
}

export async function answerHook(
  host: SessionHost,
  program: HookedAgent,
  event: SessionEvent,
): Promise<Answer> {
  const { env } = host.machine.options;
  if (isShortLived(env))
    await within(
      SYNC_WAIT_MS,
      host.attempt("Syncing", () => syncNow(host, event)),
    );
  else {
    const starting = host.attempt("Starting a sync", () => syncIfDue(host, event));
    // The agent may exit, and kill its server, as soon as it has the answer.
    if (event.kind === "turn-end") await starting;
  }
  const notice = await noticeFor(host.machine, program, event).catch(() => undefined);
  return { ...(await answerEvent(hookedSession(host, program, event), event)), notice };
}

/** A plugin with no start hook can say only that a request may be the first. */
function mayBeStart(event: SessionEvent): boolean {
  return OPENINGS.includes(event.kind) || ("mayBeFirst" in event && event.mayBeFirst === true);
}

/** A short-lived machine may be a stale snapshot at a session's start, and be gone right after its end. */
async function syncNow({ machine }: SessionHost, event: SessionEvent): Promise<void> {
  const opens = event.agent === ROOT_AGENT && mayBeStart(event);
  const mayBeLast = event.kind === "recorded" || event.kind === "turn-end";
  if (!opens && !(mayBeLast && (await machine.sharing.hasUnsent()))) return;
  await machine.identity.project(event.cwd);
  const job = { task: "sync", root: machine.state.root, packageDir: machine.options.packageDir };
  const { synced } = await runInWorker<{ synced?: { error?: string } }>(job, machine.options);
  if (synced?.error) throw new WikiSkillError("remote-unreachable", synced.error);
}

/** A session's start fetches what is new. A turn's end sends what it recorded, since it may be the last. */
async function syncIfDue({ machine, settings }: SessionHost, event: SessionEvent): Promise<void> {
  const opens = OPENINGS.includes(event.kind);
  if (
    event.agent !== ROOT_AGENT ||
    !(mayBeStart(event) || event.kind === "turn-end") ||
    !machine.settings().remote
  )
    return;

  // The sync installs a project's skills only in checkouts that it knows.
  await machine.identity.project(event.cwd);
  const { succeededAt } = await machine.state.sync.read();
  const isStale = !succeededAt || Date.now() - Date.parse(succeededAt) > settings.syncSeconds * 1000;
  const wantsNews = (isStale || opens) && !machine.state.isLocked("sync");
  if (wantsNews || (await machine.sharing.hasUnsent())) await startSync(machine.state.root, machine.options);
}
