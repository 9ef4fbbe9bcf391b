import { codexCommandIn } from "../../importers/transcripts/codex.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Happening, ToolCall } from "../../model/session-events.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { commandsIn, filesReadBy } from "../../rules/session/commands.ts";
import { lastLinesWith } from "../../system/file-tail.ts";
import type { HookDialect, Payload } from "./dialect.ts";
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
} from "./dialect.ts";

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
    if (command?.id === id && command?.failure !== undefined)
      return { outcome: "failed", output: command.failure };
  }
  return { outcome: "succeeded", output: stringOf(tool_response) ?? "" };
}
