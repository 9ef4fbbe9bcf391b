/** The coding agents that WikiSkill can tell apart. */
export const AGENTS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor", "dsh"] as const;
/** Those that `wikiskill hook` answers, and those that `wikiskill setup` connects. */
export const HOOKED_AGENTS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor"] as const;
export const SETUP_AGENTS = [...HOOKED_AGENTS, "dsh"] as const;

export type HookedAgent = (typeof HOOKED_AGENTS)[number];
export type SetupAgent = (typeof SETUP_AGENTS)[number];
export type AgentName = (typeof AGENTS)[number];

/** From the name that a program gives itself, such as `claude-code`. */
export function agentNamed(name: string): AgentName | undefined {
  return AGENTS.find((agent) => name.toLowerCase().startsWith(agent));
}
