// A conversation as it stands in a file.

import { fieldsOf } from "../../model/collections.ts";
import type { Conversation } from "../../model/session.ts";
import { newAgentState, newConversation } from "../../model/session.ts";

/** Raise it when a key of `Conversation` changes its meaning. A new key needs only a default. */
const SHAPE = 2;

export function toSavedConversation(conversation: Conversation): string {
  return JSON.stringify({ shape: SHAPE, conversation });
}

/** Shape 1 lacks keys, and lists the agents that are owed a briefing. A later shape cannot be read. */
export function savedConversation(json: unknown): Conversation | undefined {
  const { shape, conversation: saved } = fieldsOf(json);
  if (shape !== 1 && shape !== SHAPE) return undefined;
  const { unbriefed = [], ...conversation }: Conversation & { unbriefed?: string[] } = {
    ...newConversation(),
    ...fieldsOf(saved),
  };
  for (const agent of [...Object.keys(conversation.agents), ...unbriefed]) {
    const isOwedBriefing = unbriefed.includes(agent);
    const briefingKey = shape === 1 && !isOwedBriefing ? "unknown" : undefined;
    conversation.agents[agent] = {
      ...newAgentState(),
      isOwedBriefing,
      briefingKey,
      ...conversation.agents[agent],
    };
  }
  if (shape === SHAPE) return conversation;
  const { folder, tally } = conversation;
  return {
    ...conversation,
    origins: folder === undefined ? [] : [folder],
    tally: tally && { ...tally, toldBytes: 0, episodes: [] },
  };
}
