import { messageOf } from "../../model/errors.ts";
import type { Conversation } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";
import { oneLine } from "../../model/text.ts";
import { briefingIn, statusNote } from "../../rules/session/brief.ts";
import { carriesContext, keptBriefing } from "../../rules/session/reply.ts";
import { agentIn } from "../../rules/session/state.ts";
import { brief } from "../lessons/read.ts";
import type { Caller } from "../machine/caller.ts";
import { wakeService } from "../meaning/ask.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf, isInControlGroup } from "./agent-session.ts";
import type { SessionHost } from "./session-host.ts";

/** Undefined unless this event is to give a briefing that has yet to be composed. */
export async function briefingFor(
  session: AgentSession,
  happening: Happening,
  conversation: Conversation,
  isNew: boolean,
): Promise<string | undefined> {
  const state = agentIn(conversation, session.agent);
  const isInPrompt = happening.kind === "system-prompt";
  const isDue = isInPrompt
    ? keptBriefing(conversation, state) === undefined
    : state.isOwedBriefing && carriesContext(happening);
  if (!isDue) return undefined;
  // The model then has loaded by the time of the first request.
  wakeService(session.host.machine);
  // A resumed session keeps the briefing that its prompt has, even if it is no longer remembered here.
  const earlier = isInPrompt && isNew ? briefingIn(happening.earlier ?? "") : "";
  return (
    earlier || composeBriefing(session.host, callerOf(session, conversation), !isInControlGroup(session))
  );
}

/** The lessons now in force, and whatever the user should know. A control group gets only the latter. */
async function composeBriefing(host: SessionHost, caller: Caller, withLessons: boolean): Promise<string> {
  const read = async (): Promise<{ text: string; warnings: string[] }> => {
    const playbook = await tendPlaybook(host, caller).catch(messageOf);
    const { text, warnings } = await brief(host.machine, caller);
    return { text: withLessons ? text : "", warnings: [...warnings, ...(playbook ? [playbook] : [])] };
  };
  const { text, warnings } = await read().catch((error: unknown) => {
    host.log.write(`No briefing: ${messageOf(error)}`);
    return { text: "", warnings: [unreadable(messageOf(error))] };
  });
  return [text, statusNote([...host.notices, ...warnings].map(oneLine))].filter(Boolean).join("\n");
}

/** For a prompt that cannot wait any longer. */
export function briefingWhileLoading(): string {
  return statusNote([unreadable("The store is still loading; wikiskill_search will reach it.")]);
}

/** Returns what is wrong with the playbook, if anything is. */
export async function tendPlaybook(
  { machine, settings }: SessionHost,
  caller: Caller,
): Promise<string | undefined> {
  if (!settings.playbookPath) return undefined;
  return (await import("../lessons/playbook.ts")).tendPlaybook(machine, caller);
}

function unreadable(cause: string): string {
  return `The lessons cannot be read, which does not mean that there are none. ${cause}`;
}
