import type { AgentName } from "../../model/agents.ts";
import { distinct, fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { Progress, ReflectionJob } from "../../model/reflection.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { squeezed } from "../../rules/session/arguments.ts";
import { unsavedSession } from "../sessions/agent-session.ts";
import type { SessionHost } from "../sessions/session-host.ts";
import { defineTools, type Tool } from "../tools/tools.ts";
import { reviewerOf } from "./hand-over.ts";

export const REVIEWER_TOOLS = [
  "wikiskill_record",
  "wikiskill_search",
  "wikiskill_curate",
  "wikiskill_propose",
];
export const MOST_TOOL_CALLS = 40;

export type ReviewerTool = Omit<Tool, "call"> & { call(args: unknown): Promise<Record<string, unknown>> };

/** The reviewer searches, records, corrects and drafts, as the session that it reads. `onProgress` hears of each call. */
export function reviewerTools(
  host: SessionHost,
  agent: AgentName,
  job: ReflectionJob,
  onProgress: (progress: Progress) => unknown,
): ReviewerTool[] {
  const session = unsavedSession(host, () => reviewerOf(host.machine, agent, job));
  const progress: Progress = { calls: 0, saved: [] };
  const answer = async (tool: Tool, args: unknown): Promise<Record<string, unknown>> => {
    if (++progress.calls > MOST_TOOL_CALLS)
      return refusal("That was the last call that a review may make. End your turn.");
    if (isForPeople(args))
      return refusal(
        "The reviewer may not reset drafts, override the gate, vote, or retract a whole session's or writer's records.",
      );
    const reply = await tool.call(session, args);
    if (reply.ok && (reply.id || reply.proposal)) {
      const ids = distinct(itemsOf(reply.ids).map(stringOf));
      progress.saved.push({ ids, patternId: stringOf(reply.patternId), note: String(reply.note) });
    }
    return reply;
  };
  return defineTools()
    .filter(({ name }) => REVIEWER_TOOLS.includes(name))
    .map((tool) => ({
      ...tool,
      async call(args) {
        const reply = await answer(tool, args);
        await onProgress(progress);
        return reply;
      },
    }));
}

/** However it is spelled, and at any depth of a batch. */
function isForPeople(args: unknown): boolean {
  const given = typeof args === "string" ? jsonOrNothing(args) : args;
  if (Array.isArray(given)) return given.some(isForPeople);
  return Object.entries(fieldsOf(given)).some(([key, value]) => {
    const name = squeezed(key);
    if (name === "action") return /reset|helpful|harmful/i.test(String(value));
    if (name === "operations") return isForPeople(value);
    return Boolean(value) && /^(min|(confirmreset|session|writer)$)/.test(name);
  });
}

function refusal(note: string): Record<string, unknown> {
  return { ok: false, code: "refused", note };
}
