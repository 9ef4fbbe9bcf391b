import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { PastStep, TranscriptReader } from "./steps.ts";
import { textOfParts } from "./steps.ts";

const EDITORS = /^(Write|Edit|MultiEdit|NotebookEdit)$/;
const CALLS_AWAITED = 1000;

/** Without the line that only says that it failed. */
export function claudeOutputOf(error: string): string {
  return error.replace(/^Exit code \d+\n/, "");
}

/** A call and its result are in separate rows. */
export function claudeReader(): TranscriptReader {
  const awaited = new Map<unknown, PastStep>();
  return {
    clues: /"tool_(use|result)"/,
    read(row) {
      const steps: PastStep[] = [];
      for (const part of itemsOf(fieldsOf(row.message).content).map(fieldsOf)) {
        const call = part.type === "tool_use" ? callOf(part) : undefined;
        if (call && awaited.size < CALLS_AWAITED) awaited.set(part.id, call);
        const answered = part.type === "tool_result" ? awaited.get(part.tool_use_id) : undefined;
        if (!answered) continue;

        awaited.delete(part.tool_use_id);
        const output = textOfParts(part.content);
        // A call that the user or a hook refused never ran.
        if (part.is_error === true && !output.startsWith("Exit code")) continue;
        const failure = part.is_error === true ? claudeOutputOf(output) : undefined;
        steps.push({ ...answered, session: stringOf(row.sessionId), cwd: stringOf(row.cwd), failure });
      }
      return steps;
    },
  };
}

function callOf({ name, input }: Record<string, unknown>): PastStep | undefined {
  const { command, file_path: file } = fieldsOf(input);
  if (name === "Bash" || name === "PowerShell") return { command: stringOf(command) };
  return EDITORS.test(String(name)) ? { changed: stringOf(file) } : undefined;
}
