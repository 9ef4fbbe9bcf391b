import type { HookedAgent } from "../../model/agents.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { APPROVALS } from "../../rules/setup/wiring.ts";
import { daysAgo } from "../../system/clock.ts";
import type { Needs } from "../machine/machine.ts";
import { editAgentFiles } from "../setup/agent-files.ts";
import type { Finding } from "./findings.ts";
import { fine, warn } from "./findings.ts";

/** The agents that are connected, or whose hook has run. */
export function agentsToCheck({ state: { connections } }: Needs<"state">): HookedAgent[] {
  return HOOKED_AGENTS.filter((agent) => connections.isSetUp(agent) || connections.lastRun(agent));
}

export async function checkAgent(
  machine: Needs<"options" | "settings" | "state">,
  agent: HookedAgent,
): Promise<Finding> {
  const { connections } = machine.state;
  const lastRun = connections.lastRun(agent);
  const problem = connections.lastProblem(agent);
  const ran = lastRun ? `Its hook last ran at ${lastRun.at}.` : "Its hook has never run.";

  const { files } = connections.isSetUp(agent)
    ? await editAgentFiles(machine, agent, { dryRun: true })
    : { files: [] };
  if (files.length > 0)
    return warn(
      `${ran} Not as \`setup\` would leave it: ${files.join(", ")}.`,
      `Run \`wikiskill setup ${agent}\`.`,
    );
  if (!lastRun) return warn(ran, APPROVALS[agent]);
  if (!problem) return fine(ran);
  const detail = `${ran} At ${problem.at}: ${problem.text}`;
  return problem.at > daysAgo(1)
    ? warn(detail, "The agent went on without WikiSkill. If it recurs, see docs/troubleshooting.md.")
    : fine(detail);
}
