import type { HookedAgent } from "../model/agents.ts";
import { expandPath, homeOf } from "../system/environment.ts";
import type { Agent, Profile } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { copilot } from "./copilot.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";

export const AGENT: Record<HookedAgent, Agent> = { claude, codex, gemini, opencode, copilot, cursor };

/** The profile that the agent would use in this environment, or else the one that its variable names as `folder`. */
export function profileOf(agent: Agent, env: NodeJS.ProcessEnv, folder = env[agent.variable ?? ""]): Profile {
  return { env, userHome: homeOf(env), moved: folder ? expandPath(folder, env) : undefined };
}

/** The folder of an agent's own settings. */
export function agentHome(name: HookedAgent, env: NodeJS.ProcessEnv): string {
  return AGENT[name].home(profileOf(AGENT[name], env));
}

/** The files that connect an agent, for a caller that needs only their paths. The first holds the hooks. */
export function settingsFiles(agent: Agent, profile: Profile): string[] {
  return agent.files({ line: "", node: "", script: "" }, profile).map(({ file }) => file);
}
