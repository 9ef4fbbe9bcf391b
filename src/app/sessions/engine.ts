// The session engine: one function from what happened to what the agent is told. Every host only translates to it.
// An event is placed, then looked up, then answered by pure rules; what is to be kept of it is written last.

import { randomBytes } from "node:crypto";
import { fieldsOf } from "../../model/collections.ts";
import { codeOf, messageOf } from "../../model/errors.ts";
import type { Conversation } from "../../model/session.ts";
import { newConversation } from "../../model/session.ts";
import type { Answer, Happening } from "../../model/session-events.ts";
import { briefingIn } from "../../rules/session/brief.ts";
import { isHeldOut } from "../../rules/session/offers.ts";
import type { Leeway, Reply } from "../../rules/session/reply.ts";
import { carriesContext, keptBriefing, replyTo } from "../../rules/session/reply.ts";
import {
  afterArriving,
  afterVisiting,
  agentIn,
  forkOf,
  newTally,
  withUnheard,
} from "../../rules/session/state.ts";
import { within } from "../../system/clock.ts";
import { withTilde } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import { originOf } from "../machine/sharing.ts";
import { wakeService } from "../meaning/ask.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf } from "./agent-session.ts";
import { briefingWhileLoading, composeBriefing, tendPlaybook } from "./briefing.ts";
import type { Found } from "./findings.ts";
import { actionOf, findForCall, findForRequest, redacted } from "./findings.ts";
import { guardCall } from "./guarding.ts";
import { noteFailures } from "./repeated-failures.ts";
import { noteSkillLoads } from "./skill-loads.ts";
import { followForReviewer } from "./trail.ts";
import { noteSession } from "./usage.ts";
import { whereaboutsOf } from "./whereabouts.ts";

/** Throws `busy` if the wiki cannot be read yet. The same event may then be given again. */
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
  if (!features.isTrial) keep(session, happening, found, { before: arrived, after: reply.conversation });
  if (!features.isTrial) followForReviewer(session, happening, found, reply.fixes);
  return { ...reply, found };
}

async function arrive(
  session: AgentSession,
  happening: Happening,
  saved?: Conversation,
): Promise<Conversation> {
  const { host, conversations, id, agent, caller } = session;
  const parent = happening.kind === "fork" && !saved ? parentOf(session, happening.parent) : undefined;
  const here = withTilde(caller.cwd, host.machine.options.env);
  const isFirst = (saved ?? parent) === undefined;
  const placed = await host.attempt("Placing an event", () => whereaboutsOf(session, happening, isFirst));
  const where = placed ?? { folder: here, isCheckout: false, origins: [here] };
  return conversations.update(id, (before) => {
    const begun = parent ? forkOf(parent) : before;
    const named = { ...begun, witness: begun.witness ?? caller.session };
    return { conversation: afterArriving(afterVisiting(named, agent, where), agent, happening) };
  }).conversation;
}

/** Where the host does not name it, it is taken to be the latest in this folder. A wrong guess only counts one witness too few. */
function parentOf({ conversations, caller, host }: AgentSession, named?: string): Conversation | undefined {
  if (named !== undefined) return conversations.read(named) ?? { ...newConversation(), witness: named };
  const here = withTilde(caller.cwd, host.machine.options.env);
  return conversations.latest(({ folder, origins }) => folder === here || origins.includes(here));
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

function isInControlGroup({ host, features, id }: AgentSession): boolean | undefined {
  return features.isObserved ? isHeldOut(host.settings, id) : undefined;
}

async function briefingFor(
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
    if (codeOf(error) === "busy" || features.isTrial) throw error;
    // It is for the briefing to report a store that cannot be read, and that must still get through.
    log.write(`Recalling failed: ${messageOf(error)}`);
    return {};
  }
}

/** Nothing waits for this but the process's end. */
function keep(
  session: AgentSession,
  happening: Happening,
  { step }: Found,
  { before, after }: { before: Conversation; after: Conversation },
): void {
  const { host, features, conversations } = session;
  const caller = callerOf(session, after);
  const endsTurn = happening.kind === "turn-end";

  if (happening.kind === "after-tool" && step?.met.some(({ patternId }) => patternId === undefined)) {
    const { tool, output } = happening.call;
    const action = actionOf({ tool, command: step.command });
    void host.attempt("Counting a failure", () =>
      noteFailures(host.machine, caller, action, step.met, output),
    );
  }
  // No host promises to say when a session ends, so its row is written whenever it has changed.
  const { tally } = after;
  const hasChanged = features.isObserved && JSON.stringify(tally) !== JSON.stringify(before.tally);
  if (tally && (endsTurn || hasChanged)) {
    const row = { ...tally, observed: features.isObserved ?? false, holdout: isInControlGroup(session) };
    void host.attempt("Noting the session", () =>
      conversations.inOrder(`row of ${session.id}`, () => noteSession(host.machine, caller, row)),
    );
  }
  if (!endsTurn) return;
  void host.attempt("Ending a turn", async () => {
    conversations.clearAway();
    const trouble = await tendPlaybook(host, caller);
    if (trouble) host.log.write(trouble);
  });
}
