import { AGENT } from "../../agents/all.ts";
import type { HookedAgent } from "../../model/agents.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import type { Needs } from "../machine/machine.ts";
import { healthOf } from "../setup/agent-health.ts";
import type { Finding } from "./findings.ts";
import { fine, warn } from "./findings.ts";

/** The agents that are connected, or whose hook has run. */
export function agentsToCheck({ state: { connections } }: Needs<"state">): HookedAgent[] {
  return HOOKED_AGENTS.filter(
    (agent) => connections.isSetUp(agent) || connections.lastRun(agent) || connections.lastProblem(agent),
  );
}

export async function checkAgent(
  machine: Needs<"options" | "settings" | "state">,
  agent: HookedAgent,
): Promise<Finding> {
  const { lastRun, problem, fix } = await healthOf(machine, AGENT[agent]);
  const ran = lastRun ? `Its hook last ran at ${lastRun}.` : "Its hook has never run.";
  return fix ? warn(problem ? `${ran} ${problem}` : ran, fix) : fine(ran);
}
