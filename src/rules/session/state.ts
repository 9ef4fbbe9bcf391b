// Each rule takes a conversation and returns the next, so it does not matter which process holds it.
import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { AgentState, Conversation, SessionTally } from "../../model/session.ts";
import { newAgentState, ROOT_AGENT } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";

const SUB_AGENTS_KEPT = 30;
const FILES_REMEMBERED = 500;
const UNHEARD_KEPT = 10;

/** Where an event shows a session to be. */
export interface Whereabouts {
  /** The project of the agent's own folder, and whether that is a checkout rather than any folder. */
  folder: string;
  isCheckout: boolean;
  /** Every project that the event touches. */
  origins: string[];
}

export function agentIn({ agents }: Conversation, agent: string): AgentState {
  return (Object.hasOwn(agents, agent) && agents[agent]) || newAgentState();
}

/** Sub-agents come and go, so the earliest are forgotten, with any briefing that nobody has. */
export function withAgent(conversation: Conversation, agent: string, state: AgentState): Conversation {
  const all = Object.entries({ ...conversation.agents, [agent]: state });
  const kept = all.filter(
    ([id], place) => id === ROOT_AGENT || id === agent || place >= all.length - SUB_AGENTS_KEPT,
  );
  const briefings = Object.entries(conversation.briefings).filter(([key]) =>
    kept.some(([, { briefingKey }]) => briefingKey === key),
  );
  return { ...conversation, agents: Object.fromEntries(kept), briefings: Object.fromEntries(briefings) };
}

/** The shell may move to a scratch folder, but the session stays with its project until it enters another checkout. */
export function afterVisiting(conversation: Conversation, agent: string, where: Whereabouts): Conversation {
  const moves = conversation.folder === undefined || (agent === ROOT_AGENT && where.isCheckout);
  return {
    ...conversation,
    folder: moves ? where.folder : conversation.folder,
    origins: distinct([...conversation.origins, ...where.origins]),
  };
}

/** What an event settles before anything is looked up. A briefing that then comes too late is still owed. */
export function afterArriving(conversation: Conversation, agent: string, happening: Happening): Conversation {
  const state = agentIn(conversation, agent);
  const isEmptied =
    happening.kind === "compacting" || (happening.kind === "start" && happening.how === "emptied");
  const isStart =
    ["start", "fork"].includes(happening.kind) ||
    (happening.kind === "request" && happening.mayBeFirst === true);
  const asksByItself = "hasSystemPrompt" in happening && happening.hasSystemPrompt === true;
  const next = isEmptied ? afterForgetting(state) : state;
  const becomesOwed = (isEmptied || isStart) && next.briefingKey === undefined && !asksByItself;
  return withAgent(conversation, agent, { ...next, isOwedBriefing: next.isOwedBriefing || becomesOwed });
}

/** A fork has its parent's context, and is no second witness of what that has seen. It has a usage row of its own. */
export function forkOf(parent: Conversation): Conversation {
  const root = parent.agents[ROOT_AGENT];
  const open = root?.open.map((failure) => ({ ...failure, episode: undefined })) ?? [];
  return {
    ...parent,
    agents: root ? { [ROOT_AGENT]: { ...root, open } } : {},
    tally: undefined,
    declarations: [],
  };
}

export function withUnheard(conversation: Conversation, agent: string, text: string): Conversation {
  const state = agentIn(conversation, agent);
  return withAgent(conversation, agent, { ...state, unheard: [...state.unheard, text].slice(-UNHEARD_KEPT) });
}

/** Only a hash of a file's path is kept. */
export function hasOpened({ opened }: AgentState, path: string): boolean {
  return opened.includes(hashOf(path));
}

export function afterOpening(state: AgentState, paths: readonly string[]): AgentState {
  return { ...state, opened: distinct([...state.opened, ...paths.map(hashOf)]).slice(-FILES_REMEMBERED) };
}

export function newTally(id: string, at: string): SessionTally {
  return { id, at, shown: [], loaded: [], failures: {}, toldBytes: 0, episodes: [] };
}

/** After a clear or a compaction the agent no longer knows what it was told, so it is told again, as things now stand. */
function afterForgetting(state: AgentState): AgentState {
  const { recalled, recallBytes, pointed, opened, forewarned, warnedOfSkills } = newAgentState();
  const told = { recalled, recallBytes, pointed, opened, forewarned, warnedOfSkills };
  return { ...state, ...told, briefingKey: undefined };
}
