import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { PastStep, TranscriptReader } from "./steps.ts";

/** The command that a row completes, if it does. */
export function codexCommandIn(row: unknown): (PastStep & { id: unknown }) | undefined {
  const item = completedIn(row);
  if (item.type !== "CommandExecution") return undefined;
  const code = item.exit_code;
  const hasFailed = typeof code === "number" && code !== 0;
  return {
    id: item.id,
    // It is a shell, its option, and the command.
    command: stringOf(item.command) ?? stringOf(itemsOf(item.command).at(-1)),
    failure: hasFailed ? stringOf(item.aggregated_output) || `exit code ${code}` : undefined,
  };
}

export function codexReader(): TranscriptReader {
  let origin: PastStep = {};
  return {
    clues: /"(session_meta|CommandExecution|FileChange)"/,
    read(row) {
      if (row.type === "session_meta") {
        const { session_id: root, id, cwd } = fieldsOf(row.payload);
        origin = { session: stringOf(root ?? id), cwd: stringOf(cwd) };
      }
      const command = codexCommandIn(row);
      if (command) return [{ ...origin, ...command }];
      return Object.keys(fieldsOf(completedIn(row).changes)).map((changed) => ({ ...origin, changed }));
    },
  };
}

function completedIn(row: unknown): Record<string, unknown> {
  const { type, item } = fieldsOf(fieldsOf(row).payload);
  return type === "item_completed" ? fieldsOf(item) : {};
}
