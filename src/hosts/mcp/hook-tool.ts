import type { CallToolRequest, CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { AGENT } from "../../agents/all.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { fieldsOf } from "../../model/collections.ts";
import type { HookServer } from "../hooks/hook-server.ts";

/**
 * Answers a hook that its agent sends as a call of an unlisted tool, with no process. The reply's text is what the
 * hook would have printed. `cancelled` aborts if the agent has stopped waiting.
 */
export function callHookTool(
  hooks: HookServer,
  { arguments: { agent, flag, ...input } = {}, _meta: meta }: CallToolRequest["params"],
  env: NodeJS.ProcessEnv,
  cancelled: AbortSignal,
): Promise<CallToolResult> {
  const named = HOOKED_AGENTS.find((each) => each === agent);
  const payload = named && AGENT[named].dialect.fromToolInput?.(input, fieldsOf(meta));
  if (!named || !payload) {
    const text = `agent: ${String(agent)} sends no hooks this way. Run \`wikiskill setup\` again.`;
    return Promise.resolve({ content: [{ type: "text", text }], isError: true });
  }
  const flags = typeof flag === "string" ? [flag] : [];
  return new Promise((resolve) => {
    const print = async (text: string): Promise<boolean> => {
      resolve({ content: [{ type: "text", text }] });
      return !cancelled.aborted;
    };
    void hooks.answer({ named, flags, payload: JSON.stringify(payload), env }, { print });
  });
}
