import { join } from "node:path";
import { claudeOutputOf, claudeReader } from "../importers/transcripts/claude.ts";
import { fieldsOf, stringOf } from "../model/collections.ts";
import type { Happening, ToolCall } from "../model/session-events.ts";
import type { Hook } from "../model/setup.ts";
import { jsonOrNothing } from "../model/text.ts";
import type { Agent, Profile, Switch } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import {
  afterTool,
  beforeTool,
  placed,
  requestOf,
  required,
  specificOutput,
  startOf,
  turnEndOf,
  withNotice,
} from "./dialect.ts";
import { withDirectHook } from "./direct-hooks.ts";
import { claude as reviewer } from "./headless/claude.ts";
import {
  commandHooks,
  hooksManifest,
  PROJECT_SCRIPT,
  PROJECT_SERVER,
  pluginLauncher,
  serverOf,
} from "./wiring.ts";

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
const AFTER_TOOL_FIELDS = [
  "hook_event_name",
  "session_id",
  "agent_id",
  "cwd",
  "model",
  "transcript_path",
  "tool_name",
  "tool_input",
  "tool_response",
];

const home = ({ moved, userHome }: Profile): string => moved ?? join(userHome, ".claude");
const hooks = (command: string, flag?: string): Hook[] =>
  withDirectHook(commandHooks(EVENTS, flag ? `${command} ${flag}` : command), {
    agent: "claude",
    server: flag === "--plugin" ? "plugin:wikiskill:wikiskill" : "wikiskill",
    flag,
    fields: AFTER_TOOL_FIELDS,
  });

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
      isOff: (value) => value === true,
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
      "hooks/claude.json": hooksManifest(hooks(`${launcher.line} hook claude`, "--plugin")),
    };
  },

  plugin: (profile) => ({ file: join(home(profile), "settings.json"), mark: /"wikiskill@[^"]*"\s*:\s*true/ }),

  projectFiles: [
    {
      kind: "json",
      file: ".claude/settings.json",
      // A teammate may have no Node.
      hooks: commandHooks(EVENTS, `node "$CLAUDE_PROJECT_DIR/${PROJECT_SCRIPT}" hook claude || true`),
      permissions: [
        { path: ["permissions", "allow"], value: "mcp__wikiskill" },
        { path: ["enabledMcpjsonServers"], value: "wikiskill" },
      ],
    },
    { kind: "json", file: ".mcp.json", server: { under: "mcpServers", entry: PROJECT_SERVER } },
  ],

  transcripts: { folders: ["projects"], name: /\.jsonl$/, reader: async () => claudeReader() },
  reviewer,

  dialect: {
    read: (payload) => placed(happeningOf(payload), payload),
    write: withNotice(specificOutput),
    fromToolInput,
  },
};

/** Every field arrives as text: an object as its JSON, and a missing one empty. */
function fromToolInput(input: Payload): Payload {
  const decoded = (value: unknown): unknown => (typeof value === "string" && jsonOrNothing(value)) || value;
  const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== ""));
  return { ...given, tool_input: decoded(given.tool_input), tool_response: decoded(given.tool_response) };
}

function happeningOf(payload: Payload): Happening | undefined {
  const { tool_input: args } = payload;
  const tool = (): string => required(payload.tool_name, "tool_name");
  switch (required(payload.hook_event_name, "hook_event_name")) {
    case "SessionStart":
      return startOf(payload.source);
    case "SubagentStart":
      return { kind: "start", how: "new" };
    case "UserPromptSubmit":
      return requestOf(stringOf(payload.prompt) ?? "");
    case "UserPromptExpansion":
      return { kind: "skill-named", skill: required(payload.command_name, "command_name") };
    case "PreToolUse":
      return beforeTool(tool(), args);
    case "PostToolUse":
      return afterTool(
        tool(),
        args,
        resultOf(payload),
        tool() === "Skill" ? [String(fieldsOf(args).skill)] : [],
      );
    case "PostToolUseFailure":
      return payload.is_interrupt
        ? undefined
        : afterTool(tool(), args, {
            outcome: "failed",
            output: claudeOutputOf(stringOf(payload.error) ?? ""),
          });
    case "Stop":
      return turnEndOf(payload);
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

/** A command may also be moved to the background, or be cut short, after it has begun. */
function resultOf({
  tool_input: args,
  tool_response: response,
}: Payload): Pick<ToolCall, "outcome" | "output"> {
  const { stdout, stderr, backgroundTaskId, interrupted } = fieldsOf(response);
  const isUnfinished =
    backgroundTaskId !== undefined || interrupted === true || fieldsOf(args).run_in_background === true;
  const output = stringOf(response) ?? [stdout, stderr].filter(Boolean).join("\n");
  return { outcome: isUnfinished ? "started" : "succeeded", output };
}
