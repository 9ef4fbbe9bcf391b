import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import split from "split2";
import { isObject } from "../model/collections.ts";
import { jsonOrNothing } from "../model/text.ts";

/** A longer row holds an image or a whole file, and is skipped. */
const LONGEST_ROW = 8 * 1024 * 1024;
const LONGEST_DOCUMENT = 128 * 1024 * 1024;

/** Streams the JSON objects of a file whose lines are wanted. A `.json` file is one object, however it is laid out. */
export async function* rowsOf(
  path: string,
  wants: (line: string) => boolean,
  onBytes: (bytes: number) => void,
): AsyncGenerator<Record<string, unknown>> {
  const file = createReadStream(path, { highWaterMark: 1024 * 1024 }).on("data", (chunk) =>
    onBytes(chunk.length),
  );
  const parse = (line: string): Record<string, unknown> | undefined => {
    const row = wants(line) ? jsonOrNothing(line.trimStart()) : undefined;
    return isObject(row) ? row : undefined;
  };
  const lineLimits = { maxLength: LONGEST_ROW, skipOverflow: true };
  // JSON holds no NUL, so to split at one is to read the file whole.
  const rows = path.endsWith(".json")
    ? split("\0", parse, { maxLength: LONGEST_DOCUMENT })
    : split("\n", parse, lineLimits);
  yield* pipeline(file, rows, () => {});
}
