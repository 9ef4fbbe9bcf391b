// GitHub Copilot: its CLI, its cloud agent, and VS Code, which all read the same hooks. VS Code has not been run.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { copilotReader, copilotResultIn } from "../importers/transcripts/copilot.ts";
import { fieldsOf, itemsOf, stringOf } from "../model/collections.ts";
import type { Happening, ToolCall } from "../model/session-events.ts";
import type { SettingsFile } from "../model/setup.ts";
import { tailOf } from "../system/file-tail.ts";
import type { Agent, Profile } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import { afterTool, beforeTool, placed, requestOf, required, shellNamed, turnEndOf } from "./dialect.ts";
import { PROJECT_SCRIPT, PROJECT_SERVER, pluginLauncher, serverOf, TIMEOUT_SECONDS } from "./wiring.ts";

const EVENTS = [
  "SessionStart",
  "SubagentStart",
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PreCompact",
  "Stop",
];
const SHELL = /^(bash|powershell|run_in_terminal)$/i;
const SAVED_OUTPUT = /^Output too large .* Saved to: (.*copilot-tool-output-[\w-]+\.txt)\n/;
const OUTPUT_BYTES = 4 * 1024 * 1024;

const home = ({ moved, userHome }: Profile): string => moved ?? join(userHome, ".copilot");

function hooksFile(file: string, line: string, script: string, flags = ""): SettingsFile {
  // A hook that crashes denies its call, so not even a missing Node may fail it.
  const handler = {
    type: "command",
    bash: `${line} hook copilot${flags} || true`,
    powershell: `node "${script}" hook copilot${flags}; exit 0`,
    // From the top of the repository.
    cwd: ".",
    timeoutSec: TIMEOUT_SECONDS,
  };
  return {
    kind: "json",
    file,
    header: { version: 1 },
    hasFlatHooks: true,
    hooks: EVENTS.map((event) => ({ event, handler })),
  };
}

function vsCodeFolder({ env, userHome }: Profile): string {
  const byPlatform: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(userHome, "Library", "Application Support"),
    win32: env.APPDATA,
  };
  return join(
    byPlatform[process.platform] ?? (env.XDG_CONFIG_HOME || join(userHome, ".config")),
    "Code",
    "User",
  );
}

export const copilot: Agent = {
  name: "copilot",
  title: "GitHub Copilot",
  variable: "COPILOT_HOME",
  home,
  skills: ({ userHome }) => join(userHome, ".agents", "skills"),
  otherHome: (profile) => join(vsCodeFolder(profile), "globalStorage", "github.copilot-chat"),

  files(launcher, profile) {
    const inVsCode: SettingsFile = {
      kind: "json",
      file: join(vsCodeFolder(profile), "mcp.json"),
      server: { under: "servers", entry: { type: "stdio", ...serverOf(launcher) } },
    };
    return [
      hooksFile(join(home(profile), "hooks", "wikiskill.json"), launcher.line, launcher.script),
      {
        kind: "json",
        file: join(home(profile), "mcp-config.json"),
        server: { under: "mcpServers", entry: { type: "local", ...serverOf(launcher), tools: ["*"] } },
      },
      ...(existsSync(vsCodeFolder(profile)) ? [inVsCode] : []),
    ];
  },
  approval: "Restart Copilot CLI. In VS Code, allow the server wikiskill to start when you are asked.",

  switches: (profile) => [
    {
      kind: "json",
      file: join(home(profile), "settings.json"),
      path: ["disableAllHooks"],
      isOff: (value) => value === true,
      stops: "hooks",
    },
  ],

  manifests(about) {
    const launcher = pluginLauncher("PLUGIN_ROOT");
    const { hooks = [] } = hooksFile("", launcher.line, launcher.script, " --plugin");
    return {
      ".github/plugin/plugin.json": {
        ...about,
        skills: "skills/",
        hooks: "hooks/copilot.json",
        mcpServers: { wikiskill: serverOf(launcher, "--plugin") },
      },
      "hooks/copilot.json": {
        version: 1,
        hooks: Object.fromEntries(hooks.map(({ event, handler }) => [event, [handler]])),
      },
    };
  },
  plugin: (profile) => ({ file: join(home(profile), "config.json"), mark: /"name":\s*"wikiskill"/ }),

  projectFiles: [
    hooksFile(".github/hooks/wikiskill.json", `node ${PROJECT_SCRIPT}`, PROJECT_SCRIPT),
    { kind: "json", file: ".mcp.json", server: { under: "mcpServers", entry: PROJECT_SERVER } },
  ],

  transcripts: { folders: ["session-state"], name: /\/events\.jsonl$/, reader: async () => copilotReader() },

  clients: /^(github-copilot|Visual Studio Code)/i,
  dialect: {
    read(payload) {
      // A sub-agent has a session of its own. Its start, and all of VS Code's early payloads, come in camel case.
      const session_id = payload.parent_agent_id ?? payload.session_id ?? payload.sessionId;
      return placed(happeningOf(payload), { ...payload, session_id, cwd: payload.cwd ?? homedir() });
    },

    // The CLI reads context at the top, and VS Code inside.
    write({ context, denial, arguments: args }, payload) {
      if (!context && !denial && !args) return undefined;
      const hookEventName = eventOf(payload);
      const fields =
        hookEventName === "Stop"
          ? { decision: "block", reason: context }
          : {
              additionalContext: context,
              // Only calls of our own tools get new arguments, and Copilot has no setting that allows those.
              permissionDecision: denial ? "deny" : args && "allow",
              permissionDecisionReason: denial,
            };
      return { ...fields, hookSpecificOutput: { hookEventName, ...fields, updatedInput: args } };
    },
  },
  hasSentToClaudeHook: (payload) => "timestamp" in payload && !("conversation_id" in payload),
};

function eventOf({ hook_event_name, hookEventName, agentName }: Payload): string {
  return required(
    hook_event_name ?? hookEventName ?? (agentName ? "SubagentStart" : undefined),
    "hook_event_name",
  );
}

function happeningOf(payload: Payload): Happening | undefined {
  switch (eventOf(payload)) {
    // When it loads a conversation again, it leaves out what hooks had added at its start.
    case "SessionStart":
      return { kind: "start", how: payload.source === "resume" ? "emptied" : "new" };
    case "SubagentStart":
      return { kind: "start", how: "new" };
    case "UserPromptSubmit":
      return requestOf(stringOf(payload.prompt) ?? "");
    case "PreToolUse":
      return beforeTool(...callOf(payload));
    case "PostToolUse": {
      const [tool, args] = callOf(payload);
      return afterTool(tool, args, resultOf(payload), tool === "skill" ? [String(args.skill)] : []);
    }
    case "PostToolUseFailure":
      return afterTool(...callOf(payload), { outcome: "failed", output: stringOf(payload.error) ?? "" });
    case "PreCompact":
      return { kind: "compacting" };
    case "Stop":
      return payload.agent_id ? undefined : turnEndOf(payload);
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

function callOf({ tool_name, tool_input: input }: Payload): [tool: string, args: Payload] {
  const tool = required(tool_name, "tool_name");
  if (typeof input === "string") return ["apply_patch", { command: input }];
  const args = fieldsOf(input);
  if (SHELL.test(tool)) return [shellNamed(tool), args];
  // Some of VS Code's editors take a list of files. A patch is how the other agents name several.
  const listed = /edit|replace/.test(tool) ? itemsOf(args.files ?? args.replacements) : [];
  const lines = listed.map((each) => `*** Update File: ${stringOf(each) ?? fieldsOf(each).filePath}`);
  return lines.length > 0 ? ["apply_patch", { command: lines.join("\n") }] : [tool, args];
}

function resultOf({
  tool_name: tool,
  tool_input,
  tool_result,
  tool_response,
}: Payload): Pick<ToolCall, "outcome" | "output"> {
  const text = stringOf(fieldsOf(tool_result).text_result_for_llm ?? tool_response) ?? "";
  const printsCommand =
    SHELL.test(String(tool)) || /^(read_(bash|powershell)|get_terminal_output)$/.test(String(tool));
  if (!printsCommand) return { outcome: "succeeded", output: "" };

  const saved = SAVED_OUTPUT.exec(text)?.[1];
  const whole = saved && tailOf(saved, OUTPUT_BYTES).toString();
  // The CLI gives the exit code of every command that has ended.
  const { isBackground, mode } = fieldsOf(tool_input);
  const isUnfinished = tool_result !== undefined || isBackground === true || mode === "async";
  const { outcome, output } = copilotResultIn(text) ?? {
    outcome: isUnfinished ? "started" : "succeeded",
    output: text,
  };
  return { outcome, output: whole || output };
}
