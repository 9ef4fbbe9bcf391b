import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";
import type { ToolCall } from "../../model/session-events.ts";

/** One tool call of a past session, as a hook would have reported it. */
export interface PastStep {
  call: ToolCall;
  /** The agent's id for the call, and its time. A transcript that copies another keeps both. */
  id?: string;
  at?: string;
  /** The root session. */
  session?: string;
  cwd?: string;
  provider?: string;
  model?: string;
}

export type Result = Pick<ToolCall, "outcome" | "output">;

/** Reads one transcript, row by row. A row that it does not know gives no step. */
export interface TranscriptReader {
  /** Whether a line is worth parsing. Most of a transcript is not. */
  wants(line: string): boolean;
  read(row: Record<string, unknown>): PastStep[];
  /** Asked at the end. A conversation that used no tool gives no step either, and is no cause for a warning. */
  knewLayout(): boolean;
}

/** So many calls may be waiting for their results. */
export const CALLS_AWAITED = 1000;

/** Text that is either a string or a list of parts. */
export function textOfParts(content: unknown): string {
  return (
    stringOf(content) ??
    itemsOf(content)
      .flatMap((part) => stringOf(fieldsOf(part).text) ?? [])
      .join("\n")
  );
}
