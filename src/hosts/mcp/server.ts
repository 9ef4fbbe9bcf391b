import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import type { Caller } from "../../app/machine/caller.ts";
import type { MachineOptions } from "../../app/machine/options.ts";
import { AgentSession } from "../../app/sessions/agent-session.ts";
import { Runtime } from "../../app/sessions/runtime.ts";
import { defineTools } from "../../app/sessions/tools.ts";
import { agentNamed } from "../../model/agents.ts";
import { VERSION } from "../../model/version.ts";
import { workspaceOf } from "./roots.ts";
import { GreetingTransport } from "./transport.ts";

const INSTRUCTIONS =
  "WikiSkill is your team's memory. When a command fails, pass its output to wikiskill_search as error. " +
  "When you have fixed a mistake that another agent could make, call wikiskill_record.";

/** Serves the tools over stdio until the client leaves, or `interrupted` resolves. */
export async function serveMcp(
  { env, packageDir }: MachineOptions,
  interrupted: Promise<unknown>,
): Promise<void> {
  const runtime = new Runtime({ env, packageDir });
  runtime.start();
  let caller: Caller = { host: "mcp", isAgent: true, cwd: process.cwd(), defaultSession: randomUUID() };
  const session = new AgentSession(runtime, () => caller, { recall: false, nudge: false });
  const tools = defineTools({ briefingInHint: true, guard: runtime.settings.guardEnabled });

  // The low-level server takes JSON Schema, so both hosts serve the very same definitions.
  const server = new Server({ name: "wikiskill", version: VERSION }, { capabilities: { tools: {} } });
  const instructions = async (): Promise<string> => {
    caller = { ...caller, program: agentNamed(server.getClientVersion()?.name ?? "") };
    return [INSTRUCTIONS, await session.briefing()].filter(Boolean).join("\n\n");
  };
  // Several clients start a server in the home folder, or in `/`. Their roots say where the agent works.
  let knowsRoots: Promise<unknown> | undefined;
  const askForRoots = (): Promise<unknown> =>
    runtime.inBackground("Asking for roots", async () => {
      const workspace = await workspaceOf(server);
      // The briefing was another project's.
      if (workspace.cwd !== caller.cwd) session.forgetBriefing();
      caller = { ...caller, ...workspace };
    });
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    knowsRoots = askForRoots();
  });
  server.oninitialized = () => {
    knowsRoots ??= askForRoots();
    void runtime.attempt("Noting the session", () =>
      Promise.resolve(knowsRoots).then(() => session.afterTurn()),
    );
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, parameters, isReadOnly }) => ({
      name,
      description,
      inputSchema: parameters,
      annotations: { readOnlyHint: isReadOnly },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    knowsRoots ??= askForRoots();
    await knowsRoots;
    const reply = await tool.call(session, params.arguments);
    return {
      content: [{ type: "text", text: JSON.stringify(reply) }],
      structuredContent: reply,
      isError: reply.ok === false,
    };
  });

  const left = once(process.stdin, "end");
  await server.connect(new GreetingTransport(instructions));
  await Promise.race([left, interrupted]);
  await runtime.stop();
  await server.close();
}
