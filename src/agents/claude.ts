import { join } from "node:path";
import { claudeReader } from "../importers/transcripts/claude.ts";
import type { Hook } from "../model/setup.ts";
import type { Agent, Profile, Switch } from "./agent.ts";
import { commandHooks, hooksManifest, pluginLauncher, serverOf } from "./wiring.ts";

const EVENTS = [
  "SessionStart",
  "SubagentStart",
  "UserPromptSubmit",
  "UserPromptExpansion",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "Stop",
];
const MANAGED_SETTINGS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

const home = ({ moved, userHome }: Profile): string => moved ?? join(userHome, ".claude");
const hooks = (command: string): Hook[] => commandHooks(EVENTS, command);

export const claude: Agent = {
  name: "claude",
  title: "Claude Code",
  variable: "CLAUDE_CONFIG_DIR",
  home,
  skills: (profile) => join(home(profile), "skills"),

  files: (launcher, profile) => [
    {
      kind: "json",
      file: join(home(profile), "settings.json"),
      hooks: hooks(`${launcher.line} hook claude`),
      permissions: [{ path: ["permissions", "allow"], value: "mcp__wikiskill" }],
    },
    {
      kind: "json",
      file: join(profile.moved ?? profile.userHome, ".claude.json"),
      server: { under: "mcpServers", entry: { type: "stdio", ...serverOf(launcher) } },
    },
  ],
  approval: "Restart Claude Code. It runs hooks only in a folder that you have trusted.",

  switches(profile, project) {
    const managed = join(MANAGED_SETTINGS[process.platform] ?? "/etc/claude-code", "managed-settings.json");
    const inProject = ["settings.json", "settings.local.json"].map((name) => join(project, ".claude", name));
    const off = (file: string, key: string): Switch => ({
      kind: "json",
      file,
      path: [key],
      value: true,
      stops: "hooks",
    });
    return [
      ...[join(home(profile), "settings.json"), ...inProject, managed].map((file) =>
        off(file, "disableAllHooks"),
      ),
      off(managed, "allowManagedHooksOnly"),
    ];
  },

  manifests(about) {
    const launcher = pluginLauncher("CLAUDE_PLUGIN_ROOT");
    const { name, description } = about;
    return {
      // Codex reads this one too.
      ".claude-plugin/marketplace.json": {
        name,
        owner: { name: "WikiSkill" },
        metadata: { description },
        plugins: [{ name, source: "./", description }],
      },
      ".claude-plugin/plugin.json": {
        ...about,
        hooks: "./hooks/claude.json",
        mcpServers: { wikiskill: serverOf(launcher, "--plugin") },
      },
      "hooks/claude.json": hooksManifest(hooks(`${launcher.line} hook claude --plugin`)),
    };
  },

  transcripts: { folder: "projects", name: /\.jsonl$/, reader: async () => claudeReader() },
};
