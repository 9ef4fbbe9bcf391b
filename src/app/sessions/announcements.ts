// Tells the person, and not the model, that a lesson has been recorded.

import type { AgentName } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import type { SessionEvent } from "../../model/session-events.ts";
import { Announcements } from "../../store/announcements.ts";
import type { Recorded } from "../lessons/record.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

/** These can show their user a line that the model does not get. */
const SHOWING: readonly AgentName[] = ["claude", "codex", "gemini", "opencode"];
const OCCASIONS = ["recorded", "start", "request", "turn-end"];
const NAMED = 3;

/** `session` is the conversation that has recorded it, or empty if no hook follows that. */
export async function announce(
  machine: Needs<"settings" | "state">,
  { program, host, isUnseen }: Caller,
  session: string,
  { patternId, shared }: Recorded,
): Promise<void> {
  const isReviewer = host.endsWith("-reviewer");
  const hasAudience = isReviewer ? !isUnseen : session !== "";
  if (!program || !SHOWING.includes(program) || !hasAudience || !machine.settings().announceLessons) return;
  const line = `${isReviewer ? "the reviewer" : "the agent"} recorded ${patternId} (${shared ? "shared with your team" : "kept on this machine"})`;
  // The session that the reviewer has read may be over.
  await new Announcements(machine.state.root, program).add(line, isReviewer ? undefined : session);
}

/** All that waits for this session, as one line. */
export async function noticeFor(
  { state }: Needs<"state">,
  program: AgentName,
  { kind, session, agent }: SessionEvent,
): Promise<string | undefined> {
  if (agent !== ROOT_AGENT || !OCCASIONS.includes(kind)) return undefined;
  const lines = distinct(await new Announcements(state.root, program).take(session));
  if (lines.length === 0) return undefined;
  const more = lines.length > NAMED ? [`and ${lines.length - NAMED} more`] : [];
  return `WikiSkill: ${[...lines.slice(0, NAMED), ...more].join("; ")}.`;
}
