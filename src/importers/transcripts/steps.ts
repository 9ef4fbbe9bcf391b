import { fieldsOf, itemsOf, stringOf } from "../../model/collections.ts";

/** One tool call of a past session. */
export interface PastStep {
  /** The root session. */
  session?: string;
  cwd?: string;
  /** A shell command, or else the file that was changed. */
  command?: string;
  changed?: string;
  /** Present if it failed. */
  failure?: string;
}

/** Reads one transcript, row by row. A row that it does not know gives no step. */
export interface TranscriptReader {
  /** A row that has none of these words is not worth parsing. */
  clues: RegExp;
  read(row: Record<string, unknown>): PastStep[];
}

/** Text that is either a string or a list of parts. */
export function textOfParts(content: unknown): string {
  return (
    stringOf(content) ??
    itemsOf(content)
      .flatMap((part) => stringOf(fieldsOf(part).text) ?? [])
      .join("\n")
  );
}
