import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { PastStep, TranscriptReader } from "./steps.ts";

export const GEMINI_SHELL = "run_shell_command";
const EDITORS = /^(write_file|replace)$/;

/** What a failed command printed. Gemini CLI calls it a success, and puts the exit code after the output. */
export function geminiFailureIn(reply: string): string | undefined {
  const text = withoutHookContext(reply).replace(/^<untrusted_context>\n|\n<\/untrusted_context>\s*$/g, "");
  // Only the last lines are Gemini's own: the output may quote an exit code too.
  const ending = /\nExit Code: (-?\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\s*$/.exec(
    text.slice(-2000),
  );
  if (!ending || ending[1] === "0") return undefined;
  const output = text.slice(0, text.length - ending[0].length).replace(/^Output: (\(empty\)$)?/, "");
  return output || `exit code ${ending[1]}`;
}

/** Gemini CLI puts what a hook has added among the user's or the tool's own words. */
export function withoutHookContext(text: string): string {
  return text.replace(/<hook_context>[^<]*<\/hook_context>/g, "").trim();
}

/** A message is written again as it grows, so a call is taken once, when it first has its result. */
export function geminiReader(cwd: string | undefined): TranscriptReader {
  const taken = new Set<unknown>();
  let session: string | undefined;
  return {
    clues: /"(sessionId|toolCalls)"/,
    read(row) {
      session ??= stringOf(row.sessionId);
      const steps: PastStep[] = [];
      for (const { id, name, args, result, status } of itemsOf(row.toolCalls).map(fieldsOf)) {
        if (status !== "success" || result === undefined || taken.has(id)) continue;
        taken.add(id);
        const { command, file_path: file } = fieldsOf(args);
        const { response } = fieldsOf(fieldsOf(itemsOf(result)[0]).functionResponse);
        const failure = geminiFailureIn(stringOf(fieldsOf(response).output) ?? "");
        if (name === GEMINI_SHELL) steps.push({ session, cwd, command: stringOf(command), failure });
        else if (EDITORS.test(String(name))) steps.push({ session, cwd, changed: stringOf(file) });
      }
      return steps;
    },
  };
}
