import type { ActivityEvent } from "../../model/learning.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";

const LOGGED_CHARS = 600;

export async function logDecision(
  machine: Needs<"identity" | "sharing" | "state">,
  caller: Caller,
  event: Omit<ActivityEvent, "at" | "details">,
  subject: string,
): Promise<void> {
  const at = new Date().toISOString();
  // Nothing is kept of a project that is off, or that may be, since the settings cannot be read.
  const placement = await machine.sharing.placementFor(originOf(caller)).catch(() => undefined);
  if (!placement || placement.branch === "off") return;
  const redactor = machine.identity.redactor();
  const details = { subject: (await redactor.text(subject)).slice(0, LOGGED_CHARS), session: caller.session };
  machine.state.guardLog.append({ ...event, text: await redactor.text(event.text), details }, at);
}

export async function guardEvents(machine: Needs<"state">): Promise<{ ok: true; events: ActivityEvent[] }> {
  return { ok: true, events: (await machine.state.guardLog.latest()).reverse() };
}

export function agentOf({ agent, session, defaultSession, host }: Caller): string {
  return agent ?? session ?? defaultSession ?? host;
}
