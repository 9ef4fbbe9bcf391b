import type { Conversation } from "../../model/session.ts";
import { newConversation } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";
import { afterArriving, afterVisiting, forkOf } from "../../rules/session/state.ts";
import { withTilde } from "../../system/environment.ts";
import type { AgentSession } from "./agent-session.ts";
import { whereaboutsOf } from "./whereabouts.ts";

/** Saves where an event happened before anything is looked up, so that no later fault can lose an origin. */
export async function arrive(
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

/** Where the host names none, it is the latest in this folder. A wrong guess counts one witness too few. */
function parentOf({ conversations, caller, host }: AgentSession, named?: string): Conversation | undefined {
  if (named !== undefined) return conversations.read(named) ?? { ...newConversation(), witness: named };
  const here = withTilde(caller.cwd, host.machine.options.env);
  return conversations.latest(({ folder, origins }) => folder === here || origins.includes(here));
}
