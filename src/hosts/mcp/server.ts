import { once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  RootsListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { HOOK_TOOL } from "../../agents/direct-hooks.ts";
import type { MachineOptions } from "../../app/machine/options.ts";
import { Runtime } from "../../app/runtime/runtime.ts";
import { answerEvent } from "../../app/sessions/engine.ts";
import { defineTools, offeredIn } from "../../app/tools/tools.ts";
import { agentNamed } from "../../model/agents.ts";
import { VERSION } from "../../model/version.ts";
import { fitBriefing } from "../../rules/session/brief.ts";
import { within } from "../../system/clock.ts";
import { isSwitchedOff } from "../../system/environment.ts";
import { HookServer } from "../hooks/hook-server.ts";
import { agentOfClient, hooksOfClient } from "./client-hooks.ts";
import { callHookTool } from "./hook-tool.ts";
import { workspaceOf } from "./roots.ts";
import { McpSessions } from "./sessions.ts";
import { GreetingTransport } from "./transport.ts";

/** Codex shows its model about 250 characters of the first line, and nothing else. */
const INSTRUCTIONS =
  "WikiSkill is your team's memory. Start a task with wikiskill_hint. When a command fails, pass its output to " +
  "wikiskill_search as error. When you have fixed a mistake that another agent could make, call wikiskill_record.";
/** Hooks can be switched off in ways that no file shows, such as a flag or a company's policy. */
const INSTRUCTIONS_WITH_HOOKS =
  "WikiSkill is your team's memory. Look lessons up with wikiskill_search. " +
  "If you have been shown none of its notes, call wikiskill_hint once. " +
  "When you have fixed a mistake that another agent could make, call wikiskill_record.";
/** Some versions of Claude Code cut them here. */
const INSTRUCTIONS_CHARS = 2048;
/** A client that waits longer sends its first request without our tools. */
const GREETING_MS = 2000;
/** Claude Code hides other tools until its model searches for them. */
const ALWAYS_LOADED = ["wikiskill_record", "wikiskill_search"];

/** Serves the tools over stdio until the client leaves, or `interrupted` resolves. */
export async function serveMcp(
  { env, packageDir }: MachineOptions,
  interrupted: Promise<unknown>,
  byPlugin = false,
): Promise<void> {
  const runtime = new Runtime({ env, packageDir });
  runtime.start();
  const sessions = new McpSessions(runtime);
  const hooks = new HookServer(runtime);
  void runtime.attempt("Listening for hooks", () => hooks.listen());
  // The script of a project that has been set up finds the plugin's copy by this.
  if (byPlugin)
    void runtime.attempt("Noting the program", () =>
      runtime.machine.state.connections.noteProgram(packageDir, true),
    );
  let client = { hasHooks: byPlugin, hasOtherServer: false };
  const tools = offeredIn(env, defineTools({ briefingInHint: true, guard: runtime.settings.guardEnabled }));

  // The low-level server takes JSON Schema, so both hosts serve the very same definitions.
  const server = new Server({ name: "wikiskill", version: VERSION }, { capabilities: { tools: {} } });
  const instructions = async (): Promise<string> => {
    const name = server.getClientVersion()?.name ?? "";
    const agent = agentOfClient(name);
    const program = agent?.name ?? agentNamed(name);
    sessions.caller = { ...sessions.caller, program };
    client = await hooksOfClient(runtime.machine, agent, { cwd: sessions.caller.cwd, byPlugin });
    if (isSwitchedOff(env)) return "";
    // Its hooks do not run until the user has trusted them, and it would not show a briefing.
    if (program === "codex") return INSTRUCTIONS;
    if (client.hasHooks) return INSTRUCTIONS_WITH_HOOKS;
    const briefed = runtime.attempt("Briefing", () =>
      answerEvent(sessions.own, { kind: "system-prompt", mayBeDropped: true }),
    );
    const briefing = (await within(GREETING_MS, briefed))?.context ?? "";
    return `${INSTRUCTIONS}\n\n${fitBriefing(briefing, INSTRUCTIONS_CHARS - INSTRUCTIONS.length - 2)}`.trim();
  };
  // Several clients start a server in the home folder, or in `/`. Their roots say where the agent works.
  let knowsRoots: Promise<unknown> | undefined;
  const askForRoots = (): Promise<unknown> =>
    runtime.inBackground("Asking for roots", async () => sessions.moveTo(await workspaceOf(server)));
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    knowsRoots = askForRoots();
  });
  server.oninitialized = () => {
    knowsRoots ??= askForRoots();
    if (client.hasHooks || isSwitchedOff(env)) return;
    void runtime.attempt("Noting the session", () =>
      Promise.resolve(knowsRoots).then(() => answerEvent(sessions.own, { kind: "turn-end" })),
    );
  };

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: (client.hasOtherServer ? [] : tools).map(({ name, description, parameters, isReadOnly }) => ({
      name,
      description,
      inputSchema: parameters,
      // No tool erases anything, or reaches beyond the team's repository. Otherwise `codex exec` refuses it.
      annotations: { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false },
      _meta: ALWAYS_LOADED.includes(name) ? { "anthropic/alwaysLoad": true } : undefined,
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal: cancelled }) => {
    if (params.name === HOOK_TOOL) return callHookTool(hooks, params, env, cancelled);
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    knowsRoots ??= askForRoots();
    await knowsRoots;
    const reply = await sessions.call(tool, params.arguments, params._meta);
    return {
      content: [{ type: "text", text: JSON.stringify(reply) }],
      structuredContent: reply,
      isError: reply.ok === false,
    };
  });

  const left = once(process.stdin, "end");
  await server.connect(new GreetingTransport(instructions));
  // A client that sends a signal kills the server a moment later.
  void interrupted.then(() => runtime.syncs.handOver());
  await Promise.race([left, interrupted]);
  await runtime.stop();
  await server.close();
}
