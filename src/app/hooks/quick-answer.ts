// Most events need neither the wiki nor the settings. They are answered here, by code that loads in a moment.

import { distinct, fieldsOf } from "../../model/collections.ts";
import type { Conversation, SessionState } from "../../model/session.ts";
import { newSessionState } from "../../model/session.ts";
import { afterCall, afterRecording } from "../../rules/session/nudges.ts";
import { isCorrection } from "../../rules/session/signals.ts";
import { afterForgetting, afterOpening, afterRequest } from "../../rules/session/state.ts";
import { Conversations } from "../../store/conversations.ts";
import { homeOf } from "../../system/environment.ts";
import type { HookAnswer, HookEvent, HookProcess } from "./events.ts";

/** Undefined if the event needs a full answer. */
export async function quickAnswer(
  event: HookEvent,
  { root, env }: HookProcess,
): Promise<HookAnswer | undefined> {
  // The MCP server cannot tell conversations apart by itself.
  if (event.kind === "before-own-tool")
    return { arguments: { ...fieldsOf(event.arguments), sessionId: event.session } };
  if (event.kind === "before-tool") {
    const { effectsOfCall } = await import("../../rules/guard/calls.ts");
    return effectsOfCall(event, env, homeOf(env)).length === 0 ? {} : undefined;
  }
  const isSmallTalk =
    event.kind === "request" && (await import("../../rules/search/request.ts")).isSmallTalk(event.text);

  return new Conversations(root).update(event.session, (conversation) => {
    if (owesBriefing(event, conversation)) {
      // It is noted first, so that a briefing which comes too late is given at the next event.
      conversation.unbriefed = distinct([...conversation.unbriefed, event.agent]);
    }
    const before = conversation.agents[event.agent] ?? newSessionState();
    const isEmptied = event.kind === "compacting" || (event.kind === "start" && event.how === "emptied");
    if (isEmptied) conversation.agents[event.agent] = afterForgetting(before);
    if (event.kind === "compacting") return {};

    const isOwed = conversation.unbriefed.includes(event.agent);
    const after = isOwed && event.kind !== "recorded" ? undefined : quietlyAfter(event, before, isSmallTalk);
    if (after) conversation.agents[event.agent] = after;
    return after && {};
  });
}

function owesBriefing(event: HookEvent, { agents }: Conversation): boolean {
  if (event.kind === "compacting" || (event.kind === "start" && event.how === "emptied")) return true;
  const isStart =
    (event.kind === "start" && event.how === "new") ||
    (event.kind === "request" && event.mayBeFirst === true);
  return isStart && agents[event.agent]?.briefing === undefined;
}

/** The next state, if there is nothing to look up and nothing to say. */
function quietlyAfter(event: HookEvent, state: SessionState, isSmallTalk: boolean): SessionState | undefined {
  switch (event.kind) {
    case "recorded":
      return { ...state, nudges: afterRecording(state.nudges) };
    case "request":
      return isSmallTalk && !event.skills?.length && !isCorrection(event.text)
        ? afterRequest(state)
        : undefined;
    case "after-tool": {
      const { action, failure, files = [] } = event.call;
      const opensNewFile = files.some((path) => afterOpening(state, path) !== undefined);
      if (failure !== undefined || opensNewFile || event.skills?.length) return undefined;
      const { nudges, nudge } = afterCall(state.nudges, action, "succeeded");
      return nudge === undefined ? { ...state, nudges } : undefined;
    }
    default:
      return undefined;
  }
}
