import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import { namedCall } from "../../rules/session/calls.ts";
import type { PastStep, Result, TranscriptReader } from "./steps.ts";
import { CALLS_AWAITED, textOfParts } from "./steps.ts";

/** Without the line that only says that it failed. */
export function claudeOutputOf(error: string): string {
  return error.replace(/^Exit code \d+\n/, "");
}

/** A call and its result are in separate rows. */
export function claudeReader(): TranscriptReader {
  const awaited = new Map<unknown, { name: string; input: unknown; model?: string }>();
  let isKnown = false;
  return {
    wants: (line) => !isKnown || /"tool_(use|result)"/.test(line),
    knewLayout: () => isKnown,
    read(row) {
      // Some files hold nothing but a summary, or a list of changed files.
      isKnown ||= ["sessionId", "leafUuid", "messageId"].some((key) => key in row);
      const { content, model } = fieldsOf(row.message);
      const steps: PastStep[] = [];
      for (const part of itemsOf(content).map(fieldsOf)) {
        if (part.type === "tool_use" && awaited.size < CALLS_AWAITED)
          awaited.set(part.id, { name: String(part.name), input: part.input, model: stringOf(model) });
        const use = part.type === "tool_result" ? awaited.get(part.tool_use_id) : undefined;
        if (!use) continue;

        awaited.delete(part.tool_use_id);
        const result = resultOf(part, use.input);
        if (!result) continue;
        steps.push({
          call: { ...namedCall(use.name, use.input), ...result },
          id: stringOf(part.tool_use_id),
          at: stringOf(row.timestamp),
          session: stringOf(row.sessionId),
          cwd: stringOf(row.cwd),
          model: use.model,
        });
      }
      return steps;
    },
  };
}

/** Undefined for a call that never ran, since the user or a hook refused it. */
function resultOf(
  { content, is_error: isError }: Record<string, unknown>,
  input: unknown,
): Result | undefined {
  const output = textOfParts(content);
  if (isError === true)
    return isRefusal(output) ? undefined : { outcome: "failed", output: claudeOutputOf(output) };
  const isUnfinished =
    fieldsOf(input).run_in_background === true || /^Command .{0,60}background/.test(output);
  return { outcome: isUnfinished ? "started" : "succeeded", output };
}

/** Earlier versions gave a failed command's output with no exit code, so a refusal is known by its words. */
function isRefusal(output: string): boolean {
  return (
    !output.startsWith("Exit code") &&
    /^(<tool_use_error>|\[Request interrupted|The user )|\b(permissions? (to|for)|requires? approval|hook|was blocked)\b/i.test(
      output.slice(0, 300),
    )
  );
}
