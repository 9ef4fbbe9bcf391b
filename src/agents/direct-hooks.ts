// Some agents can send an event straight to their MCP server. That starts no process, but the event is lost while the
// server is down. So it is for the commonest event that can be spared, and never for the guard's.

import type { HookedAgent } from "../model/agents.ts";
import type { Hook } from "../model/setup.ts";
import { TIMEOUT_SECONDS } from "./wiring.ts";

/** The server's tool that takes a hook's payload. It is not listed, so no model sees it. */
export const HOOK_TOOL = "wikiskill_hook";

interface Direct {
  agent: HookedAgent;
  /** As the agent calls it. */
  server: string;
  /** What the command would have been given, such as `--plugin`. */
  flag?: string;
  /** Those of the payload that the agent is to send. */
  fields: readonly string[];
}

/** Puts a call of the server in the place of the command that runs after a tool. */
export function withDirectHook(hooks: readonly Hook[], { agent, server, flag, fields }: Direct): Hook[] {
  const templates = Object.fromEntries(fields.map((field) => [field, `\${${field}}`]));
  const input = { agent, ...(flag && { flag }), ...templates };
  const handler = { type: "mcp_tool", server, tool: HOOK_TOOL, input, timeout: TIMEOUT_SECONDS };
  return hooks.map((hook) => (hook.event === "PostToolUse" ? { ...hook, handler } : hook));
}
