import type { Happening } from "../../app/hooks/events.ts";
import { codexCommandIn } from "../../importers/transcripts/codex.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { filesReadBy } from "../../rules/session/shell.ts";
import { lastLinesWith } from "../../system/file-tail.ts";
import type { HookDialect, Payload } from "./dialect.ts";
import { afterTool, beforeTool, placed, required, shellNamed, specificOutput, startOf } from "./dialect.ts";

/** A command's row is among the last that were written, and holds its output. */
const TRANSCRIPT_TAIL_BYTES = 4 * 1024 * 1024;

export const codex: HookDialect = {
  read: (payload) => placed(happeningOf(payload), payload),
  write: specificOutput,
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
      return { kind: "request", text, skills: text.match(/(?<=(?:^|\s)\$)[a-z0-9-]+/g) ?? [] };
    }
    case "PreToolUse": {
      const happening = beforeTool(tool() === "Bash" ? shellNamed("Bash") : tool(), payload.tool_input);
      // Codex tells the MCP server its session by itself.
      return happening.kind === "before-own-tool" ? undefined : happening;
    }
    case "PostToolUse":
      return tool() === "Bash"
        ? afterCommand(payload)
        : afterTool(tool(), tool() === "apply_patch" ? patchedFile(payload) : payload.tool_input);
    case "Stop":
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

function afterCommand(payload: Payload): Happening | undefined {
  const failure = failureOf(payload);
  // Codex has no tool for skills: its model reads the file.
  const command = String(fieldsOf(payload.tool_input).command);
  const skills = filesReadBy(command).flatMap((path) => /([a-z0-9-]+)[\\/]SKILL\.md$/.exec(path)?.[1] ?? []);
  return afterTool("Bash", payload.tool_input, failure, failure === undefined ? skills : []);
}

/** Only the transcript has the exit code. Without one, a command counts as a success. */
function failureOf({ transcript_path: path, tool_use_id: id }: Payload): string | undefined {
  if (typeof path !== "string" || typeof id !== "string") return undefined;
  for (const line of lastLinesWith(id, path, TRANSCRIPT_TAIL_BYTES)) {
    const command = codexCommandIn(jsonOrNothing(line));
    if (command?.id === id) return command.failure;
  }
  return undefined;
}

function patchedFile({ tool_input: args }: Payload): Payload {
  return { file_path: /^\*\*\* (?:Add|Update) File: (.+)$/m.exec(String(fieldsOf(args).command))?.[1] };
}
