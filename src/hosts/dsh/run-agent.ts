import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AgentRun, RunAgent } from "../../app/reflection/hosted-reviewer.ts";
import { type Context, type Session, toolOf, userMessage } from "./host.ts";

const ID_PREFIX = "wikiskill-review-";

/** The reviewer's own session, which is neither briefed nor followed. */
export function isReviewer({ header }: Session): boolean {
  return header.id.startsWith(ID_PREFIX);
}

/** DSH's sub-agent service changes from release to release, and a filter that it ignored would leave a shell open. */
export function agentRunner(context: Context): RunAgent {
  const endings = new Map<string, string | undefined>();
  context.on("session/event", (session, { type, data: { reason } }) => {
    if (type === "turn/end" && endings.has(session.header.id))
      endings.set(session.header.id, reason?.error?.message ?? reason?.kind);
  });

  return async (run) => {
    const { task, cwd, parentSession, route, signal } = run;
    const sessionId = ID_PREFIX + randomUUID();
    const agents = context.get("agents");
    if (!agents) throw new Error("This DSH profile has no agents service.");
    signal.throwIfAborted();
    const handle = await agents.create({
      sessionId,
      meta: { cwd, parentSession, origin: "subagent", delegationDepth: 1 },
      agentOptions: route,
      setup: (own) => confine(own, run),
    });
    try {
      signal.throwIfAborted();
      endings.set(sessionId, undefined);
      handle.agent.followup(userMessage(task));
      await Promise.race([handle.agent.whenIdle(), once(signal, "abort")]);
      const ending = endings.get(sessionId);
      if (ending !== "completed") throw new Error(ending ?? "It was stopped.");
    } finally {
      endings.delete(sessionId);
      await handle.dispose();
    }
  };
}

function confine({ tools, systemPrompt }: Context, run: AgentRun): void {
  tools.restrict({ allow: [] });
  // The guard holds even for a tool that is added later.
  tools.guard(({ name }) =>
    run.tools.some((tool) => tool.name === name) ? undefined : "The reviewer may not use this tool.",
  );
  for (const tool of run.tools) tools.register(toolOf(tool, (args) => tool.call(args)));
  systemPrompt.section({ name: "wikiskill:reviewer", order: 0, text: run.role, complete: true });
  systemPrompt.suppressRuntimeContext();
}
