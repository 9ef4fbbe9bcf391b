// What each agent needs in its files. The manifests at this repository's root are made from the same tables.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify as toToml } from "smol-toml";
import type { HookedAgent, SetupAgent } from "../../model/agents.ts";
import type { Addition, JsonEntry } from "../../model/setup.ts";

export interface Installation {
  node: string;
  /** The package's `dist` folder, with forward slashes. */
  dist: string;
  isWindows: boolean;
}

type CommandHost = Exclude<HookedAgent, "opencode">;

const EVENTS: Record<CommandHost, string[]> = {
  claude: [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
  ],
  codex: ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"],
  gemini: ["SessionStart", "PreCompress", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent"],
};
/** A hook gives up by itself within one. This only ends a process that never started. */
const TIMEOUT_SECONDS = 30;

/** Codex and Gemini CLI keep these from a server unless they are named. Without them it cannot sync. */
export const SERVER_VARIABLES = [
  "SSH_AUTH_SOCK",
  "GIT_SSH_COMMAND",
  "GH_TOKEN",
  "GITHUB_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
  "GITEA_TOKEN",
  "WIKISKILL_TOKEN",
  "WIKISKILL_GITHUB_TOKEN",
  "WIKISKILL_HOME",
  "WIKISKILL_SKILLS_DIR",
  "DSH_HOME",
];
/** Gemini CLI passes these on by itself. */
export const CODEX_VARIABLES = [
  ...SERVER_VARIABLES,
  "CLAUDE_CONFIG_DIR",
  "XDG_CONFIG_HOME",
  "GH_CONFIG_DIR",
  "HTTPS_PROXY",
  "https_proxy",
  "NO_PROXY",
  "no_proxy",
  "NODE_EXTRA_CA_CERTS",
];
const TOOLS = ["record", "hint", "search", "curate", "propose", "release", "guard"];

/** A matcher group for each event. Gemini CLI counts its timeout in milliseconds. */
export function hookGroups(agent: CommandHost, command: string): [event: string, group: object][] {
  const hook = {
    type: "command",
    command,
    timeout: agent === "gemini" ? TIMEOUT_SECONDS * 1000 : TIMEOUT_SECONDS,
  };
  return EVENTS[agent].map((event) => [
    event,
    { ...(event === "PreCompress" && { matcher: "manual" }), hooks: [hook] },
  ]);
}

export function geminiVariables(): Record<string, string> {
  return Object.fromEntries(SERVER_VARIABLES.map((name) => [name, `$${name}`]));
}

/** `home` is the agent's own folder, and `claudeState` the file in which Claude Code keeps its servers. */
export function additionsFor(
  agent: HookedAgent,
  installation: Installation,
  home: string,
  claudeState: string,
): Addition[] {
  const { node, dist } = installation;
  const server = { command: node, args: [`${dist}/cli.js`, "mcp"] };
  const json = (file: string, entries: JsonEntry[]): Addition => ({
    kind: "json",
    file,
    entries,
    blanks: [],
  });
  const hooks = (host: CommandHost): JsonEntry[] =>
    hookGroups(host, `${commandOf(installation)} hook ${host}`).map(([event, value]) => ({
      path: ["hooks", event],
      value,
      isItem: true,
    }));

  switch (agent) {
    case "claude":
      return [
        json(join(home, "settings.json"), [
          ...hooks(agent),
          { path: ["permissions", "allow"], value: "mcp__wikiskill", isItem: true },
        ]),
        json(claudeState, [{ path: ["mcpServers", "wikiskill"], value: { type: "stdio", ...server } }]),
      ];
    case "codex": {
      const table = toToml({ mcp_servers: { wikiskill: { ...server, env_vars: CODEX_VARIABLES } } });
      const text = `# Added by \`wikiskill setup\`.\n${table.trim()}\n`;
      return [
        json(join(home, "hooks.json"), hooks(agent)),
        { kind: "toml", file: join(home, "config.toml"), text },
      ];
    }
    case "gemini":
      return [
        json(join(home, "settings.json"), [
          ...hooks(agent),
          { path: ["mcpServers", "wikiskill"], value: { ...server, env: geminiVariables() } },
          ...TOOLS.map((tool) => ({
            path: ["tools", "allowed"],
            value: `mcp_wikiskill_wikiskill_${tool}`,
            isItem: true,
          })),
        ]),
      ];
    case "opencode": {
      const text = [
        "// Added by `wikiskill setup`.",
        `import { pluginWith } from ${JSON.stringify(pathToFileURL(`${dist}/opencode.js`).href)};`,
        `export const WikiSkill = pluginWith(${JSON.stringify(node)}, []);\n`,
      ].join("\n");
      return [{ kind: "file", file: join(home, "plugins", "wikiskill.js"), text }];
    }
  }
}

/** PowerShell takes a line that starts with a quotation for a string, so on Windows Node comes from PATH. */
function commandOf({ node, dist, isWindows }: Installation): string {
  if (isWindows) return `node "${dist}/cli.js"`;
  const quoted = (word: string): string =>
    /^[\w/.@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  return `${quoted(node)} ${quoted(`${dist}/cli.js`)}`;
}

/** What only the user may grant. */
export const APPROVALS: Record<SetupAgent, string> = {
  claude: "Restart Claude Code. It runs hooks only in a folder that you have trusted.",
  codex: "Start Codex and trust WikiSkill's hooks with /hooks. Until then Codex skips them without a word.",
  gemini: "Restart Gemini CLI. It starts servers and hooks only in a folder that you have trusted.",
  opencode: "Restart OpenCode.",
  dsh: "Restart DSH.",
};
