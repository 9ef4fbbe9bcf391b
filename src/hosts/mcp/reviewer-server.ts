import { once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
} from "@modelcontextprotocol/sdk/types.js";
import type { Machine } from "../../app/machine/machine.ts";
import { reviewerTools } from "../../app/reflection/reviewer-tools.ts";
import { OneEventHost } from "../../app/sessions/one-event-host.ts";
import type { HookedAgent } from "../../model/agents.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { VERSION } from "../../model/version.ts";

/** Serves the reviewer's tools for the job that this agent has been started on. It follows no session, and never syncs. */
export async function serveReviewer(
  machine: Machine,
  agent: HookedAgent,
  interrupted: Promise<unknown>,
): Promise<void> {
  const { assignment } = machine.state.reflections.of(agent);
  const { job } = await assignment.read();
  if (!job) throw new WikiSkillError("not-found", `No review is under way in ${agent}.`);
  const host = new OneEventHost(machine);
  const tools = reviewerTools(host, agent, job, (progress) => assignment.update(() => progress));

  const server = new Server({ name: "wikiskill", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => {
    await assignment.update(() => ({ hasTools: true }));
    return {
      tools: tools.map(({ name, description, parameters, isReadOnly }) => ({
        name,
        description,
        inputSchema: parameters,
        annotations: { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false },
      })),
    };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    const reply = await host.finish(tool.call(params.arguments ?? {}));
    return { content: [{ type: "text", text: JSON.stringify(reply) }], isError: reply.ok === false };
  });

  const left = once(process.stdin, "end");
  await server.connect(new StdioServerTransport());
  await Promise.race([left, interrupted]);
  await host.finished();
  await machine.store.committer.settled();
  await server.close();
}
