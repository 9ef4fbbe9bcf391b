import { claudeOutputOf } from "../../importers/transcripts/claude.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Happening, ToolCall } from "../../model/session-events.ts";
import type { HookDialect, Payload } from "./dialect.ts";
import {
  afterTool,
  beforeTool,
  placed,
  requestOf,
  required,
  specificOutput,
  startOf,
  turnEndOf,
} from "./dialect.ts";

export const claude: HookDialect = {
  read: (payload) => placed(happeningOf(payload), payload),
  write: specificOutput,
};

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
