// What the client of this server gets by other ways, so that the server neither repeats it nor leaves it out.

import type { Agent } from "../../agents/agent.ts";
import { AGENT, profileOf } from "../../agents/all.ts";
import { isConnected } from "../../agents/hear.ts";
import type { Needs } from "../../app/machine/machine.ts";
import { switchedOff } from "../../app/setup/agent-health.ts";

export interface ClientHooks {
  /** Its hooks bring the briefing. */
  hasHooks: boolean;
  /** Another of our servers offers it the tools. */
  hasOtherServer: boolean;
}

export function agentOfClient(client: string): Agent | undefined {
  return Object.values(AGENT).find(
    ({ name, clients }) => client.toLowerCase().startsWith(name) || clients?.test(client),
  );
}

export async function hooksOfClient(
  { options: { env }, state: { connections } }: Needs<"options" | "state">,
  agent: Agent | undefined,
  { cwd, byPlugin }: { cwd: string; byPlugin: boolean },
): Promise<ClientHooks> {
  if (!agent) return { hasHooks: byPlugin, hasOtherServer: false };
  const bySetup = isConnected(agent, "setup", { env, cwd }, connections);
  const byProject = isConnected(agent, "project", { env, cwd }, connections);
  const hasPlugin = isConnected(agent, "plugin", { env, cwd }, connections);
  const runsClaudeHooks =
    agent.hasSentToClaudeHook !== undefined &&
    connections.isSetUp("claude") &&
    connections.lastRun(agent.name) !== undefined;
  const switches = await switchedOff(agent, profileOf(agent, env), cwd);
  return {
    hasHooks:
      (bySetup || byPlugin || byProject || runsClaudeHooks) &&
      !switches.some(({ stops }) => stops === "hooks"),
    // A project's server has the name of the user's own, and takes its place.
    hasOtherServer: byPlugin ? bySetup : hasPlugin && byProject && !bySetup,
  };
}
