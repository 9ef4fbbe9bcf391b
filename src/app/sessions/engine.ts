// The session engine: one function from what happened to what the agent is told. Every host only translates to it.
// An event is placed, then looked up, then answered by pure rules; what is to be kept of it is written last.

import { randomBytes } from "node:crypto";
import { fieldsOf } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Conversation } from "../../model/session.ts";
import type { Answer, Happening } from "../../model/session-events.ts";
import type { Leeway, Reply } from "../../rules/session/reply.ts";
import { replyTo } from "../../rules/session/reply.ts";
import { agentIn, newTally, withUnheard } from "../../rules/session/state.ts";
import { within } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import { originOf } from "../machine/sharing.ts";
import { keepAftermath } from "./aftermath.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf, isInControlGroup } from "./agent-session.ts";
import { arrive } from "./arrival.ts";
import { briefingFor, briefingWhileLoading } from "./briefing.ts";
import type { Found } from "./findings.ts";
import { findForCall, findForRequest, redacted } from "./findings.ts";
import { guardCall } from "./guarding.ts";
import { noteSkillLoads } from "./skill-loads.ts";
import { followForReviewer } from "./trail.ts";

export async function answerEvent(session: AgentSession, happening: Happening): Promise<Answer> {
  if (happening.kind === "before-tool") return { denial: guardCall(session, happening) };
  // The MCP server cannot tell conversations apart by itself.
  if (happening.kind === "before-own-tool")
    return { arguments: { ...fieldsOf(happening.arguments), sessionId: session.id } };
  const { text } = await session.conversations.inOrder(session.id, () => respond(session, happening));
  return { context: text || undefined };
}

/** Keeps an answer that did not reach its agent. It comes with the next event that can carry it. */
export function putOff({ conversations, id, agent }: AgentSession, { context }: Answer): void {
  if (context) conversations.update(id, (before) => ({ conversation: withUnheard(before, agent, context) }));
}

/** For a host that can wait only so long. It never throws, and a late answer is put off. */
export async function answerWithin(ms: number, session: AgentSession, happening: Happening): Promise<Answer> {
  const answering = session.host.attempt("Answering an event", () => answerEvent(session, happening));
  const inTime = await within(ms, answering);
  if (inTime) return inTime;
  // The host asks for its prompt again at the next step.
  if (happening.kind === "system-prompt") return { context: briefingWhileLoading() };
  void session.host.finish(answering.then((late) => late && putOff(session, late)));
  return {};
}

/** The answer with all that led to it. */
export async function respond(
  session: AgentSession,
  happening: Happening,
): Promise<Reply & { found: Found }> {
  const { host, conversations, id, agent, features } = session;
  await host.ready;
  const saved = conversations.read(id);
  const arrived = await arrive(session, happening, saved);
  const caller = callerOf(session, arrived);
  const leeway = await leewayOf(session, caller);

  const briefing = await briefingFor(session, happening, arrived, saved === undefined);
  const skills = features.isObserved ? await noteSkillLoads(host, caller, happening) : [];
  const found = { ...(await find(session, caller, happening, arrived)), briefing, skills };

  const fresh = newTally(randomBytes(6).toString("hex"), new Date().toISOString());
  const reply = conversations.update(id, (before) =>
    replyTo({ ...before, tally: before.tally ?? fresh }, agent, happening, found, leeway, Date.now()),
  );
  if (!features.isTrial) {
    keepAftermath(session, happening, found, { before: arrived, after: reply.conversation });
    await followForReviewer(session, happening, found, reply.fixes);
  }
  return { ...reply, found };
}

async function leewayOf(session: AgentSession, caller: Caller): Promise<Leeway> {
  const { host, features } = session;
  const placement = await host.attempt("Placing a session", () =>
    host.machine.sharing.placementFor(originOf(caller)),
  );
  return {
    tells: features.recall && !isInControlGroup(session),
    learns: placement !== undefined && placement.branch !== "off",
    asks: features.nudge,
    asksAgain: host.settings.askAtTurnEnd,
  };
}

async function find(
  { host, agent, features, caller: { cwd } }: AgentSession,
  caller: Caller,
  happening: Happening,
  conversation: Conversation,
): Promise<Found> {
  const { machine, log } = host;
  if (happening.kind === "turn-failed")
    return { signal: { kind: "step-error", text: await redacted(machine, happening.error) } };
  if (happening.kind !== "request" && happening.kind !== "after-tool") return {};
  try {
    const library = await machine.knowledge.tellableTo(caller);
    const search = {
      machine,
      caller,
      library,
      state: agentIn(conversation, agent),
      isTrial: features.isTrial,
    };
    return happening.kind === "request"
      ? await findForRequest(search, happening.text, happening.files)
      : await findForCall(search, happening.call, cwd);
  } catch (error) {
    if (features.isTrial) throw error;
    // It is for the briefing to report a store that cannot be read, and that must still get through.
    log.write(`Recalling failed: ${messageOf(error)}`);
    return {};
  }
}
