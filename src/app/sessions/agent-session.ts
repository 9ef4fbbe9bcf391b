import type { Moment } from "../../model/reflection.ts";
import type { Conversation } from "../../model/session.ts";
import { newConversation, ROOT_AGENT } from "../../model/session.ts";
import { isHeldOut } from "../../rules/session/offers.ts";
import { agentIn } from "../../rules/session/state.ts";
import { Conversations } from "../../store/conversations.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import type { SessionHost } from "./session-host.ts";

/** What a host's sessions do, beyond serving tools. */
export interface Features {
  /** It appends notes and pointers. */
  recall: boolean;
  /** It asks the agent to record. */
  nudge: boolean;
  /** The host reports every tool call and skill load, so the session can be measured. */
  isObserved?: boolean;
  /** It only shows what an agent would be told, and leaves no trace. */
  isTrial?: boolean;
}

/** One agent of one conversation. It holds no state of its own, so any process can make it anew for each event. */
export interface AgentSession {
  readonly host: SessionHost;
  /** The root session, under which `conversations` keeps all that is remembered. */
  readonly id: string;
  /** `ROOT_AGENT`, or a sub-agent's id. */
  readonly agent: string;
  /** As the host knows it. `callerOf` adds what the conversation knows. */
  readonly caller: Caller;
  readonly features: Features;
  readonly conversations: Conversations;
  /** For a host that can reflect on demand while the reviewer is off. They are not redacted, and stay in memory. */
  readonly recent?: Moment[];
}

const TOOLS_ONLY: Features = { recall: false, nudge: false };

/** For a caller whose conversation no host follows. It is remembered for as long as this object lasts. */
export function unsavedSession(
  host: SessionHost,
  identify: () => Caller,
  features = TOOLS_ONLY,
): AgentSession {
  return {
    host,
    id: "",
    agent: ROOT_AGENT,
    get caller() {
      return identify();
    },
    features,
    conversations: new Conversations(),
  };
}

export function conversationOf({ conversations, id }: AgentSession): Conversation {
  return conversations.read(id) ?? newConversation();
}

/** The caller, with the project that its session works in, all that it has worked in, and what it was shown. */
export function callerOf(session: AgentSession, conversation = conversationOf(session)): Caller {
  const { caller, host, agent } = session;
  const { folder, origins, witness } = conversation;
  const { wasBriefed, forewarned } = agentIn(conversation, agent);
  const expanded = (path: string): string => expandPath(path, host.machine.options.env);
  return {
    ...caller,
    cwd: folder === undefined || caller.knowsWorkspace ? caller.cwd : expanded(folder),
    otherFolders: [...(caller.otherFolders ?? []), ...origins.map(expanded)],
    session: witness ?? caller.session,
    wasBriefed,
    shown: new Set(forewarned),
  };
}

/** Undefined if no control group is drawn. */
export function isInControlGroup({ host, features, id }: AgentSession): boolean | undefined {
  return features.isObserved ? isHeldOut(host.settings, id) : undefined;
}
