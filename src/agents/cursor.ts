// Cursor, as its documentation describes it. It has not been run.

import { homedir } from "node:os";
import { join } from "node:path";
import { fieldsOf, itemsOf, stringOf } from "../model/collections.ts";
import type { Happening, ToolCall } from "../model/session-events.ts";
import type { SettingsFile } from "../model/setup.ts";
import { jsonOrNothing } from "../model/text.ts";
import type { Agent, Profile } from "./agent.ts";
import type { Payload } from "./dialect.ts";
import { afterTool, beforeTool, placed, requestOf, required, shellNamed } from "./dialect.ts";
import { PROJECT_SCRIPT, PROJECT_SERVER, serverOf, TIMEOUT_SECONDS } from "./wiring.ts";

const EVENTS = [
  "sessionStart",
  "beforeSubmitPrompt",
  "preToolUse",
  "postToolUse",
  "postToolUseFailure",
  "preCompact",
  "stop",
];

const home = ({ userHome }: Profile): string => join(userHome, ".cursor");

function hooksFile(file: string, line: string): SettingsFile {
  const handler = { command: `${line} hook cursor`, timeout: TIMEOUT_SECONDS };
  return {
    kind: "json",
    file,
    header: { version: 1 },
    hasFlatHooks: true,
    hooks: EVENTS.map((event) => ({ event, handler })),
  };
}

export const cursor: Agent = {
  name: "cursor",
  title: "Cursor",
  home,
  skills: ({ userHome }) => join(userHome, ".agents", "skills"),

  files: (launcher, profile) => [
    hooksFile(join(home(profile), "hooks.json"), launcher.line),
    {
      kind: "json",
      file: join(home(profile), "mcp.json"),
      server: { under: "mcpServers", entry: serverOf(launcher) },
    },
  ],
  approval: "Restart Cursor, and switch the server wikiskill on in its settings if it is off.",

  projectFiles: [
    hooksFile(".cursor/hooks.json", `node ${PROJECT_SCRIPT}`),
    { kind: "json", file: ".cursor/mcp.json", server: { under: "mcpServers", entry: PROJECT_SERVER } },
  ],

  dialect: {
    read(payload) {
      const session_id = required(payload.conversation_id ?? payload.session_id, "conversation_id");
      return placed(happeningOf(payload), { session_id, cwd: folderOf(payload), model: payload.model });
    },

    write({ context, denial, arguments: args }, payload) {
      if (denial) return { permission: "deny", agent_message: denial, user_message: denial };
      if (args) return { permission: "allow", updated_input: args };
      if (!context) return undefined;
      if (eventOf(payload) === "stop") return { followup_message: context };
      return {
        ...(eventOf(payload) === "beforeSubmitPrompt" && { continue: true }),
        additional_context: context,
      };
    },
  },
  hasSentToClaudeHook: (payload) => "conversation_id" in payload || "cursor_version" in payload,
};

/** In Cursor's own spelling, even if Claude Code's hook was given Claude Code's. */
function eventOf(payload: Payload): string {
  const name = required(payload.hook_event_name, "hook_event_name");
  return name === "UserPromptSubmit" ? "beforeSubmitPrompt" : name.charAt(0).toLowerCase() + name.slice(1);
}

/** `cwd` may be empty. On Windows a root is written /c:/project. */
function folderOf({ cwd, workspace_roots: roots }: Payload): string {
  return (stringOf(cwd) || stringOf(itemsOf(roots)[0]) || homedir()).replace(/^\/(?=[a-z]:)/i, "");
}

function happeningOf(payload: Payload): Happening | undefined {
  switch (eventOf(payload)) {
    case "sessionStart":
      return { kind: "start", how: "new" };
    // Its cloud agents send no start.
    case "beforeSubmitPrompt": {
      const files = itemsOf(payload.attachments).flatMap((each) => stringOf(fieldsOf(each).file_path) ?? []);
      const request = requestOf(stringOf(payload.prompt) ?? "", { mayBeFirst: true });
      return request.kind === "request" ? { ...request, files } : request;
    }
    case "preToolUse":
      return beforeTool(...callOf(payload));
    case "postToolUse": {
      const [tool, args] = callOf(payload);
      // Cursor has no tool for skills: its model reads the file.
      const skill = /([a-z0-9-]+)[\\/]SKILL\.md$/.exec(String(args.file_path ?? args.path))?.[1];
      return afterTool(tool, args, resultOf(payload), skill && tool === "Read" ? [skill] : []);
    }
    case "postToolUseFailure":
      return payload.is_interrupt || payload.failure_type === "permission_denied"
        ? undefined
        : afterTool(...callOf(payload), { outcome: "failed", output: stringOf(payload.error_message) ?? "" });
    case "preCompact":
      return { kind: "compacting" };
    case "stop":
      return { kind: "turn-end", canContinue: payload.status === "completed" && !payload.loop_count };
    case "sessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

/** In the words that the other agents use. */
function callOf(payload: Payload): [tool: string, args: Payload] {
  const tool = required(payload.tool_name, "tool_name");
  const args = objectIn(payload.tool_input);
  if (tool === "Shell") return [shellNamed(tool), { ...args, workdir: args.working_directory || undefined }];
  return [tool === "Delete" ? "delete_file" : tool, args];
}

function resultOf({ tool_output: given, tool_input: args }: Payload): Pick<ToolCall, "outcome" | "output"> {
  const { exitCode, output, stdout, stderr } = objectIn(given);
  const isPlainText = typeof given === "string" && jsonOrNothing(given) === undefined;
  const text = isPlainText ? given : [output, stdout, stderr].filter(Boolean).join("\n");
  if (typeof exitCode === "number" && exitCode !== 0)
    return { outcome: "failed", output: text || `exit code ${exitCode}` };
  return { outcome: objectIn(args).is_background === true ? "started" : "succeeded", output: text };
}

/** Cursor sends some objects as JSON text. */
function objectIn(value: unknown): Payload {
  return fieldsOf(typeof value === "string" ? jsonOrNothing(value) : value);
}
