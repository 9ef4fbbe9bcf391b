// The manifests by which each agent's own plugin command installs this repository. `npm run bundle` writes them.
import { readFileSync } from "node:fs";
import { importSource } from "./import-source.js";

const { CODEX_VARIABLES, geminiVariables, hookGroups } = await importSource("src/rules/setup/wiring.ts");
const { version, description, license } = JSON.parse(readFileSync("package.json", "utf8"));
const about = { name: "wikiskill", version, description };

const cliIn = (variable) => `\${${variable}}/dist/cli.js`;
const serverAt = (cli) => ({ command: "node", args: [cli, "mcp", "--plugin"] });

function hooksOf(agent, variable, leftOut) {
  const groups = hookGroups(agent, `node "${cliIn(variable)}" hook ${agent} --plugin`);
  const kept = groups.filter(([event]) => event !== leftOut);
  return { hooks: Object.fromEntries(kept.map(([event, group]) => [event, [group]])) };
}

export const MANIFESTS = {
  ".claude-plugin/marketplace.json": {
    name: "wikiskill",
    owner: { name: "WikiSkill" },
    metadata: { description },
    plugins: [{ name: "wikiskill", source: "./", description }],
  },
  ".claude-plugin/plugin.json": {
    ...about,
    license,
    hooks: "./hooks/claude.json",
    mcpServers: { wikiskill: serverAt(cliIn("CLAUDE_PLUGIN_ROOT")) },
  },
  "hooks/claude.json": hooksOf("claude", "CLAUDE_PLUGIN_ROOT"),

  // Codex expands no variable for a server.
  ".codex-plugin/plugin.json": {
    ...about,
    license,
    skills: "./skills/",
    hooks: "./hooks/codex.json",
    mcpServers: { wikiskill: { ...serverAt("dist/cli.js"), cwd: ".", env_vars: CODEX_VARIABLES } },
  },
  "hooks/codex.json": hooksOf("codex", "PLUGIN_ROOT"),

  "gemini-extension.json": {
    ...about,
    mcpServers: { wikiskill: { ...serverAt(cliIn("extensionPath")), env: geminiVariables() } },
  },
  // Claude Code loads this file too, and would run the one event that both know.
  "hooks/hooks.json": hooksOf("gemini", "extensionPath", "SessionStart"),
};
