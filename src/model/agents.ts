/** The coding agents that WikiSkill can tell apart. */
export const AGENTS = ["claude", "codex", "gemini", "opencode", "cursor", "dsh"] as const;
export type AgentName = (typeof AGENTS)[number];

/** From the name that a program gives itself, such as `claude-code`. */
export function agentNamed(name: string): AgentName | undefined {
  return AGENTS.find((agent) => name.toLowerCase().startsWith(agent));
}
