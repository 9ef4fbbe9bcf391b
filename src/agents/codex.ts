import { join } from "node:path";
import { codexCommandIn, codexReader } from "../importers/transcripts/codex.ts";
import { fieldsOf, stringOf } from "../model/collections.ts";
import type { Happening, ToolCall } from "../model/session-events.ts";
import type { Hook } from "../model/setup.ts";
import { jsonOrNothing } from "../model/text.ts";
import { commandsIn, filesReadBy } from "../rules/session/commands.ts";
import { headOf, lastLinesWith } from "../system/file-tail.ts";
import type { Agent, Profile } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import {
  afterTool,
  beforeTool,
  placed,
  requestOf,
  required,
  shellNamed,
  specificOutput,
  startOf,
  turnEndOf,
  withNotice,
} from "./dialect.ts";
import { withDirectHook } from "./direct-hooks.ts";
import { codex as reviewer } from "./headless/codex.ts";
import {
  commandHooks,
  hooksManifest,
  OWN_VARIABLES,
  PROJECT_SCRIPT,
  PROJECT_SERVER,
  pluginLauncher,
  serverOf,
} from "./wiring.ts";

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

/** A command's row is among the last that were written, and holds its output. */
const TRANSCRIPT_TAIL_BYTES = 4 * 1024 * 1024;
const AFTER_TOOL_FIELDS = [
  "hook_event_name",
  "session_id",
  "cwd",
  "model",
  "transcript_path",
  "tool_name",
  "tool_input",
  "tool_response",
  "tool_use_id",
];
const TRANSCRIPT_HEAD_BYTES = 64 * 1024;

const home = ({ moved, userHome }: Profile): string => moved ?? join(userHome, ".codex");
const hooks = (command: string, flag?: string): Hook[] =>
  withDirectHook(commandHooks(EVENTS, flag ? `${command} ${flag}` : command), {
    agent: "codex",
    server: "wikiskill",
    flag,
    fields: AFTER_TOOL_FIELDS,
  });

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
    const isOff = (value: unknown): boolean => value === false;
    return [
      { kind: "toml", file, path: ["features", "hooks"], isOff, stops: "hooks" },
      { kind: "toml", file, path: ["mcp_servers", "wikiskill", "enabled"], isOff, stops: "server" },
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
      "hooks/codex.json": hooksManifest(hooks(`${launcher.line} hook codex`, "--plugin")),
    };
  },

  plugin: (profile) => ({
    file: join(home(profile), "config.toml"),
    mark: /"wikiskill@[^"]*"\]\s*enabled\s*=\s*true/,
  }),

  projectFiles: [
    {
      kind: "json",
      file: ".codex/hooks.json",
      hooks: commandHooks(EVENTS, `node "$(git rev-parse --show-toplevel)/${PROJECT_SCRIPT}" hook codex`),
    },
    {
      kind: "toml",
      file: ".codex/config.toml",
      server: { under: "mcp_servers", entry: { ...PROJECT_SERVER, env_vars: VARIABLES } },
    },
  ],

  transcripts: {
    folders: ["sessions", "archived_sessions"],
    name: /\.jsonl?(\.\w+)?$/,
    reader: async () => codexReader(),
  },
  reviewer,

  dialect: {
    read(payload) {
      const event = placed(happeningOf(payload), payload);
      return event?.kind === "turn-end" ? { ...event, provider: providerOf(payload) } : event;
    },
    write: withNotice(specificOutput),
    // Asking for `agent_id` would fail the hook in a root session, which has none. A sub-agent's id is its thread's.
    fromToolInput: (input, { threadId }) =>
      threadId === input.session_id ? input : { ...input, agent_id: threadId },
  },
};

function happeningOf(payload: Payload): Happening | undefined {
  const tool = (): string => required(payload.tool_name, "tool_name");
  switch (required(payload.hook_event_name, "hook_event_name")) {
    case "SessionStart":
      return startOf(payload.source);
    case "SubagentStart":
      return { kind: "start", how: "new" };
    case "UserPromptSubmit": {
      const text = stringOf(payload.prompt) ?? "";
      return requestOf(text, { skills: text.match(/(?<=(?:^|\s)\$)[a-z0-9-]+/g) ?? [] });
    }
    case "PreToolUse": {
      const happening = beforeTool(tool() === "Bash" ? shellNamed("Bash") : tool(), payload.tool_input);
      // Codex tells the MCP server its session by itself.
      return happening.kind === "before-own-tool" ? undefined : happening;
    }
    case "PostToolUse":
      return tool() === "Bash"
        ? afterCommand(payload)
        : afterTool(tool(), payload.tool_input, { outcome: "succeeded", output: "" });
    case "Stop":
      return turnEndOf(payload);
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

function afterCommand(payload: Payload): Happening | undefined {
  // Codex has no tool for skills: its model reads the file.
  const read = filesReadBy(commandsIn(String(fieldsOf(payload.tool_input).command)));
  const skills = read.flatMap((path) => /([a-z0-9-]+)[\\/]SKILL\.md$/.exec(path)?.[1] ?? []);
  return afterTool("Bash", payload.tool_input, resultOf(payload), skills);
}

/** Only the transcript has the exit code. Without one, the output alone shows a failure, as it does behind a pipe. */
function resultOf({
  transcript_path: path,
  tool_use_id: id,
  tool_response,
}: Payload): Pick<ToolCall, "outcome" | "output"> {
  const hasTranscript = typeof path === "string" && typeof id === "string";
  for (const line of hasTranscript ? lastLinesWith(id, path, TRANSCRIPT_TAIL_BYTES) : []) {
    const command = codexCommandIn(jsonOrNothing(line));
    if (command?.id === id && command?.call.outcome === "failed")
      return { outcome: "failed", output: command.call.output };
  }
  return { outcome: "succeeded", output: stringOf(tool_response) ?? "" };
}

/** A session may have been given another provider than the usual one, such as a local model's. Its first row says which. */
function providerOf({ transcript_path: path }: Payload): string | undefined {
  const head = typeof path === "string" ? headOf(path, TRANSCRIPT_HEAD_BYTES).toString() : "";
  return /"model_provider":"([^"]+)"/.exec(head)?.[1];
}
