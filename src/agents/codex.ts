import { join } from "node:path";
import { codexReader } from "../importers/transcripts/codex.ts";
import type { Hook } from "../model/setup.ts";
import type { Agent, Profile } from "./agent.ts";
import { commandHooks, hooksManifest, OWN_VARIABLES, pluginLauncher, serverOf } from "./wiring.ts";

const EVENTS = ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"];

/** Codex gives a server only the variables that its entry names. */
const VARIABLES = [
  OWN_VARIABLES,
  // Where the agents' files and the user's settings are.
  ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "GH_CONFIG_DIR", "GIT_CONFIG_GLOBAL"],
  // Who writes, and by which way.
  ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_SSH", "GIT_SSH_VARIANT"],
  ["HTTPS_PROXY", "https_proxy", "http_proxy", "NO_PROXY", "no_proxy"],
  ["NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "SSL_CERT_FILE"],
  // What git's credential helpers need: a keyring, a cache, `pass`, and VS Code's own.
  ["GIT_ASKPASS", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME"],
  ["GCM_CREDENTIAL_STORE", "GNUPGHOME", "PASSWORD_STORE_DIR"],
  [
    "VSCODE_GIT_ASKPASS_NODE",
    "VSCODE_GIT_ASKPASS_MAIN",
    "VSCODE_GIT_ASKPASS_EXTRA_ARGS",
    "VSCODE_GIT_IPC_HANDLE",
  ],
].flat();

const home = ({ moved, userHome }: Profile): string => moved ?? join(userHome, ".codex");
const hooks = (command: string): Hook[] => commandHooks(EVENTS, command);

export const codex: Agent = {
  name: "codex",
  title: "Codex",
  variable: "CODEX_HOME",
  home,
  skills: ({ userHome }) => join(userHome, ".agents", "skills"),

  files: (launcher, profile) => [
    { kind: "json", file: join(home(profile), "hooks.json"), hooks: hooks(`${launcher.line} hook codex`) },
    {
      kind: "toml",
      file: join(home(profile), "config.toml"),
      server: { under: "mcp_servers", entry: { ...serverOf(launcher), env_vars: VARIABLES } },
    },
  ],
  approval:
    "Start Codex and trust WikiSkill's hooks with /hooks. Until then Codex skips them without a word.",

  switches(profile) {
    const file = join(home(profile), "config.toml");
    return [
      { kind: "toml", file, path: ["features", "hooks"], value: false, stops: "hooks" },
      { kind: "toml", file, path: ["mcp_servers", "wikiskill", "enabled"], value: false, stops: "server" },
    ];
  },

  manifests(about) {
    const launcher = pluginLauncher("PLUGIN_ROOT");
    // Codex expands no variable for a server.
    const server = {
      ...serverOf({ ...launcher, script: "dist/cli.js" }, "--plugin"),
      cwd: ".",
      env_vars: VARIABLES,
    };
    return {
      ".codex-plugin/plugin.json": {
        ...about,
        skills: "./skills/",
        hooks: "./hooks/codex.json",
        mcpServers: { wikiskill: server },
      },
      "hooks/codex.json": hooksManifest(hooks(`${launcher.line} hook codex --plugin`)),
    };
  },

  transcripts: { folder: "sessions", name: /\.jsonl$/, reader: async () => codexReader() },
};
