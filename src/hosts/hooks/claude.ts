import type { Happening } from "../../app/hooks/events.ts";
import { claudeOutputOf } from "../../importers/transcripts/claude.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { HookDialect, Payload } from "./dialect.ts";
import { afterTool, beforeTool, placed, required, specificOutput, startOf } from "./dialect.ts";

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
      return { kind: "request", text: stringOf(payload.prompt) ?? "" };
    case "UserPromptExpansion":
      return { kind: "skill-named", skill: required(payload.command_name, "command_name") };
    case "PreToolUse":
      return beforeTool(tool(), args);
    case "PostToolUse":
      return afterTool(tool(), args, undefined, tool() === "Skill" ? [String(fieldsOf(args).skill)] : []);
    case "PostToolUseFailure":
      return payload.is_interrupt
        ? undefined
        : afterTool(tool(), args, claudeOutputOf(stringOf(payload.error) ?? ""));
    case "Stop":
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}
