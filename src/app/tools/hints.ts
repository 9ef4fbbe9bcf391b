import type { Caller } from "../machine/caller.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { conversationOf } from "../sessions/agent-session.ts";
import { answerEvent } from "../sessions/engine.ts";
import { minedHints, repeatedFailures } from "../sessions/repeated-failures.ts";

/** The hint tool: what may deserve a lesson, and for hosts that may have dropped it, the briefing. */
export async function hints(session: AgentSession, caller: Caller, withBriefing: boolean): Promise<object> {
  const { machine } = session.host;
  const { context: briefing } = withBriefing
    ? await answerEvent({ ...session, caller }, { kind: "system-prompt" })
    : {};
  // A call does not always say which sub-agent made it, so it gets the hints of them all.
  const signals = Object.values(conversationOf(session).agents).flatMap((state) => state.signals);
  const lines = [
    ...signals.map(({ kind, text }) => `- ${kind}: ${text}`),
    ...(await repeatedFailures(machine, caller)).map((line) => `- repeated-failure: ${line}`),
    ...(await minedHints(machine, caller)).map((line) => `- past-failure: ${line}`),
  ];
  const note =
    lines.length > 0
      ? "These are hints only. Record one if its cause would trip another agent."
      : "No failure has been noticed.";
  return { ok: true, count: lines.length, text: [briefing, ...lines].filter(Boolean).join("\n"), note };
}
