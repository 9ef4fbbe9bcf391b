import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import { namedCall } from "../../rules/session/calls.ts";
import type { PastStep, Result, TranscriptReader } from "./steps.ts";

export const GEMINI_SHELL = "run_shell_command";

/** Only the last lines are Gemini's own: the output may quote an exit code too. */
const ENDING =
  /(?:\nError: \(none\))?\nExit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\s*$/;
/** Earlier versions repeat the command and its folder first. */
const OPENING = /^(?:Command: [\s\S]*?\nDirectory: .*\n)?Output: (?:\(empty\)$)?/;

/** Gemini CLI calls a failed command a success, and puts the exit code after the output. */
export function geminiResultOf(tool: unknown, args: unknown, reply: string): Result {
  if (tool !== GEMINI_SHELL) return { outcome: "succeeded", output: reply };
  const text = withoutHookContext(reply).replace(/^<untrusted_context>\n|\n<\/untrusted_context>\s*$/g, "");
  const [ending = "", code = "0"] = ENDING.exec(text.slice(-2000)) ?? [];
  const output = text.slice(0, text.length - ending.length).replace(OPENING, "");
  if (code !== "0") return { outcome: "failed", output: output || `exit code ${code}` };
  const isUnfinished =
    fieldsOf(args).is_background === true ||
    /^Command (moved to|is running in) background/m.test(reply.slice(0, 200));
  return { outcome: isUnfinished ? "started" : "succeeded", output };
}

/** Gemini CLI puts what a hook has added among the user's or the tool's own words. */
export function withoutHookContext(text: string): string {
  return text.replace(/<hook_context>[^<]*<\/hook_context>/g, "").trim();
}

/**
 * A message is written again as it grows, so a call is taken once, when it first has its result.
 * Earlier versions wrote one object, with all its `messages`.
 */
export function geminiReader(cwd: string | undefined): TranscriptReader {
  const taken = new Set<unknown>();
  let session: string | undefined;

  function stepsOf({ toolCalls, model, timestamp }: Record<string, unknown>): PastStep[] {
    return itemsOf(toolCalls)
      .map(fieldsOf)
      .flatMap(({ id, name, args, result, status }) => {
        if (status !== "success" || result === undefined || taken.has(id)) return [];
        taken.add(id);
        const { response } = fieldsOf(fieldsOf(itemsOf(result)[0]).functionResponse);
        const reply = stringOf(fieldsOf(response).output) ?? "";
        const call = { ...namedCall(String(name), args), ...geminiResultOf(name, args, reply) };
        return { call, session, cwd, id: stringOf(id), at: stringOf(timestamp), model: stringOf(model) };
      });
  }

  return {
    wants: (line) => /"(sessionId|toolCalls)"/.test(line),
    knewLayout: () => session !== undefined,
    read(row) {
      session ??= stringOf(row.sessionId);
      return [row, ...itemsOf(row.messages).map(fieldsOf)].flatMap(stepsOf);
    },
  };
}
