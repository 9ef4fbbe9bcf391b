// What the agents' hook payloads have in common.

import { stringOf } from "../model/collections.ts";
import { invalidInput } from "../model/errors.ts";
import { ROOT_AGENT } from "../model/session.ts";
import type { Answer, Happening, SessionEvent, ToolCall } from "../model/session-events.ts";
import { namedCall } from "../rules/session/calls.ts";

export type Payload = Record<string, unknown>;

/** How one agent's hooks speak. */
export interface Dialect {
  /** Undefined for an event that is none of our business. Throws if the payload is not this host's. */
  read(payload: Payload, byPlugin: boolean): SessionEvent | undefined;
  /** Undefined if there is nothing to print. */
  write(answer: Answer, payload: Payload): object | undefined;
  /** For an agent whose hooks can call the server's `HOOK_TOOL`: the payload that a command would have been given. */
  fromToolInput?(input: Payload, meta: Payload): Payload;
}

const HOSTS_OWN_MESSAGE =
  /^\s*<((task|bash|agent|subagent|system)[-_](notification|message|reminder)|teammate-message|local-command-\w+)\b/;
const OWN_TOOL = /(?:wikiskill[-_]+|^MCP:)wikiskill_([a-z]+)$/;

export function required(value: unknown, key: string): string {
  if (typeof value !== "string" || value === "") throw invalidInput(`Its payload had no ${key}.`);
  return value;
}

/** Adds what Claude Code, Codex and Gemini CLI say of every event. */
export function placed(happening: Happening | undefined, payload: Payload): SessionEvent | undefined {
  const session = required(payload.session_id, "session_id");
  const cwd = required(payload.cwd, "cwd");
  const agent = stringOf(payload.agent_id) || ROOT_AGENT;
  // A sub-agent's task is no person's request.
  if (!happening || (agent !== ROOT_AGENT && happening.kind === "request")) return undefined;
  return { ...happening, session, agent, cwd, model: stringOf(payload.model) };
}

export function startOf(source: unknown): Happening {
  if (source === "fork") return { kind: "fork" };
  if (source === "clear" || source === "compact") return { kind: "start", how: "emptied" };
  return { kind: "start", how: source === "resume" ? "resumed" : "new" };
}

/** Agents send their own reports through the user's door, wrapped in a tag, and some our ask at a turn's end. */
export function requestOf(text: string, more: { skills?: string[]; mayBeFirst?: boolean } = {}): Happening {
  return HOSTS_OWN_MESSAGE.test(text) || text.startsWith("WikiSkill:")
    ? { kind: "report" }
    : { kind: "request", text, ...more };
}

/** A turn that a hook has already prolonged is not prolonged again. */
export function turnEndOf({
  stop_hook_active: isProlonged,
  last_assistant_message,
  prompt_response,
}: Payload): Happening {
  return {
    kind: "turn-end",
    canContinue: isProlonged !== true,
    said: stringOf(last_assistant_message ?? prompt_response),
  };
}

export function beforeTool(name: string, args: unknown): Happening {
  return OWN_TOOL.test(name)
    ? { kind: "before-own-tool", arguments: args }
    : { kind: "before-tool", name, arguments: args };
}

/** Most agents run PowerShell on Windows, whatever they call their tool. */
export function shellNamed(name: string): string {
  return process.platform === "win32" ? "pwsh" : name;
}

export function afterTool(
  name: string,
  args: unknown,
  result: Pick<ToolCall, "outcome" | "output">,
  skills: string[] = [],
): Happening | undefined {
  const hasFailed = result.outcome === "failed";
  const own = OWN_TOOL.exec(name)?.[1];
  if (own) return own === "record" && !hasFailed ? { kind: "recorded" } : undefined;
  const call = namedCall(name, args);
  // What another tool returns, such as a file's text, is nobody's failure.
  const output = hasFailed || call.command !== undefined ? result.output : "";
  return {
    kind: "after-tool",
    call: { ...call, outcome: result.outcome, output },
    skills: hasFailed ? [] : skills,
  };
}

/** The output that Claude Code and Codex take. */
export function specificOutput(
  { context, denial, arguments: args }: Answer,
  payload: Payload,
): object | undefined {
  if (!context && !denial && !args) return undefined;
  if (payload.hook_event_name === "Stop") return { decision: "block", reason: context };
  return {
    hookSpecificOutput: {
      hookEventName: payload.hook_event_name,
      additionalContext: context,
      permissionDecision: denial && "deny",
      permissionDecisionReason: denial,
      updatedInput: args,
    },
  };
}

/** Claude Code, Codex and Gemini CLI show a `systemMessage` to their user, and not to the model. */
export function withNotice(write: Dialect["write"]): Dialect["write"] {
  return (answer, payload) => {
    const output = write(answer, payload);
    return answer.notice ? { ...output, systemMessage: answer.notice } : output;
  };
}
