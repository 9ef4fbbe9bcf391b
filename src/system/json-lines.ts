import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import split from "split2";
import { isObject } from "../model/collections.ts";
import { jsonOrNothing } from "../model/text.ts";

/** A longer row holds an image or a whole file, and is skipped. */
const LONGEST_ROW = 8 * 1024 * 1024;

/** Streams the JSON objects of a file whose lines match `clues`. Any other line is skipped. */
export async function* rowsOf(
  path: string,
  clues: RegExp,
  onBytes: (bytes: number) => void,
): AsyncGenerator<Record<string, unknown>> {
  const file = createReadStream(path, { highWaterMark: 1024 * 1024 }).on("data", (chunk) =>
    onBytes(chunk.length),
  );
  const parse = (line: string): Record<string, unknown> | undefined => {
    const row = clues.test(line) ? jsonOrNothing(line.trimStart()) : undefined;
    return isObject(row) ? row : undefined;
  };
  const limits = { maxLength: LONGEST_ROW, skipOverflow: true };
  yield* pipeline(file, split("\n", parse, limits), () => {});
}
