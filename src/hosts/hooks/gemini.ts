import { GEMINI_SHELL, geminiFailureIn, withoutHookContext } from "../../importers/transcripts/gemini.ts";
import { textOfParts } from "../../importers/transcripts/steps.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Happening, ToolCall } from "../../model/session-events.ts";
import type { HookDialect, Payload } from "./dialect.ts";
import {
  afterTool,
  beforeTool,
  placed,
  requestOf,
  required,
  shellNamed,
  startOf,
  turnEndOf,
} from "./dialect.ts";

export const gemini: HookDialect = {
  read: (payload, byPlugin) => placed(happeningOf(payload, byPlugin), payload),

  write({ context, denial, arguments: args }, payload) {
    if (denial) return { decision: "deny", reason: denial };
    if (context && payload.hook_event_name === "AfterAgent") return { decision: "deny", reason: context };
    // After a tool that sets an error, added context is dropped. A denial's reason replaces the error's text.
    const error = errorIn(payload);
    if (context && error !== undefined) return { decision: "deny", reason: `${error}\n\n${context}` };
    if (!context && !args) return undefined;
    return {
      hookSpecificOutput: {
        hookEventName: payload.hook_event_name,
        additionalContext: context,
        tool_input: args,
      },
    };
  },
};

function happeningOf(payload: Payload, byPlugin: boolean): Happening | undefined {
  const { tool_input: args } = payload;
  const tool = (): string => required(payload.tool_name, "tool_name");
  switch (required(payload.hook_event_name, "hook_event_name")) {
    case "SessionStart":
      // When Gemini CLI loads a conversation again, it leaves out what hooks had added at its start.
      return payload.source === "resume" ? { kind: "compacting" } : startOf(payload.source);
    // The automatic one fires before every request, whether or not anything is compacted.
    case "PreCompress":
      return payload.trigger === "manual" ? { kind: "compacting" } : undefined;
    // The extension has no start hook, because Claude Code would load that one too.
    case "BeforeAgent":
      return requestOf(withoutHookContext(stringOf(payload.prompt) ?? ""), { mayBeFirst: byPlugin });
    case "BeforeTool":
      return beforeTool(tool() === GEMINI_SHELL ? shellNamed(GEMINI_SHELL) : tool(), args);
    case "AfterTool":
      return afterTool(
        tool(),
        args,
        resultOf(payload),
        tool() === "activate_skill" ? [String(fieldsOf(args).name)] : [],
      );
    case "AfterAgent":
      return turnEndOf(payload);
    case "SessionEnd":
      return { kind: "turn-end" };
    default:
      return undefined;
  }
}

function resultOf(payload: Payload): Pick<ToolCall, "outcome" | "output"> {
  const reply = textOfParts(fieldsOf(payload.tool_response).llmContent);
  const failure =
    errorIn(payload) ?? (payload.tool_name === GEMINI_SHELL ? geminiFailureIn(reply) : undefined);
  if (failure !== undefined) return { outcome: "failed", output: failure };
  const isUnfinished =
    fieldsOf(payload.tool_input).is_background === true ||
    /^Command (moved to|is running in) background/m.test(reply.slice(0, 200));
  return { outcome: isUnfinished ? "started" : "succeeded", output: reply.replace(/^Output: /m, "") };
}

function errorIn({ tool_response: response }: Payload): string | undefined {
  return stringOf(fieldsOf(fieldsOf(response).error).message);
}
