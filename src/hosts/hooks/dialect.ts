// What the hosts' hook payloads have in common.

import type { Happening, HookAnswer, HookEvent } from "../../app/hooks/events.ts";
import { distinct, fieldsOf, stringOf } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import { filesReadBy, programOf } from "../../rules/session/shell.ts";

export type Payload = Record<string, unknown>;

/** How one host speaks. */
export interface HookDialect {
  /** Undefined for an event that is none of our business. Throws if the payload is not this host's. */
  read(payload: Payload, byPlugin: boolean): HookEvent | undefined;
  /** Undefined if there is nothing to print. */
  write(answer: HookAnswer, payload: Payload): object | undefined;
}

const OWN_TOOL = /wikiskill_+wikiskill_([a-z]+)$/;

export function required(value: unknown, key: string): string {
  if (typeof value !== "string" || value === "") throw invalidInput(`Its payload had no ${key}.`);
  return value;
}

/** Adds what Claude Code, Codex and Gemini CLI say of every event. */
export function placed(happening: Happening | undefined, payload: Payload): HookEvent | undefined {
  const session = required(payload.session_id, "session_id");
  const cwd = required(payload.cwd, "cwd");
  const agent = stringOf(payload.agent_id) || ROOT_AGENT;
  // A sub-agent's task is no person's request.
  if (!happening || (agent !== ROOT_AGENT && happening.kind === "request")) return undefined;
  return { ...happening, session, agent, cwd, model: stringOf(payload.model) };
}

export function startOf(source: unknown): Happening {
  if (source === "clear" || source === "compact") return { kind: "start", how: "emptied" };
  return { kind: "start", how: source === "resume" ? "resumed" : "new" };
}

export function beforeTool(name: string, args: unknown): Happening {
  return OWN_TOOL.test(name)
    ? { kind: "before-own-tool", arguments: args }
    : { kind: "before-tool", name, arguments: args };
}

/** Codex and Gemini CLI run PowerShell on Windows, whatever they call their tool. */
export function shellNamed(name: string): string {
  return process.platform === "win32" ? "pwsh" : name;
}

export function afterTool(
  name: string,
  args: unknown,
  failure?: string,
  skills?: string[],
): Happening | undefined {
  const own = OWN_TOOL.exec(name)?.[1];
  if (own) return own === "record" && failure === undefined ? { kind: "recorded" } : undefined;

  const { command, file_path, filePath, notebook_path } = fieldsOf(args);
  const file = stringOf(file_path ?? filePath ?? notebook_path);
  const program = programOf(command);
  const files = failure === undefined ? distinct([file, ...filesReadBy(command)]) : [];
  return {
    kind: "after-tool",
    call: { action: program ? `${name} ${program}` : name, failure, files },
    skills,
  };
}

/** The output that Claude Code and Codex take. */
export function specificOutput(
  { context, denial, arguments: args }: HookAnswer,
  payload: Payload,
): object | undefined {
  if (!context && !denial && !args) return undefined;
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
