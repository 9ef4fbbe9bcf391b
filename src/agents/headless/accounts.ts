import type { AgentName } from "../../model/agents.ts";
import { digest } from "../../model/ids.ts";

/** The environment variables that decide to which account and which server an agent's words go. */
const VARIABLES: Partial<Record<AgentName, RegExp>> = {
  claude: /^(CLAUDE_CONFIG_DIR|ANTHROPIC_\w*BASE_URL|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/,
  codex: /^CODEX_HOME$/,
  gemini: /^(GEMINI_CLI_HOME|GOOGLE_(GEMINI|VERTEX)_BASE_URL|GOOGLE_GENAI_USE_VERTEXAI)$/,
  opencode: /^(XDG_CONFIG_HOME|XDG_DATA_HOME|OPENCODE_CONFIG(_DIR)?)$/,
  copilot: /^COPILOT_(HOME|PROVIDER_BASE_URL)$/,
};

/** Differs between two environments in which an agent would talk to different accounts or servers. */
export function accountOf(agent: AgentName, env: NodeJS.ProcessEnv): string | undefined {
  const chosen = Object.entries(env).filter(([name, value]) => value && VARIABLES[agent]?.test(name));
  return chosen.length === 0 ? undefined : digest(JSON.stringify(chosen.sort()), 12);
}
