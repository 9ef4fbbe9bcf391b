import { closeSync, openSync, readSync, statSync } from "node:fs";

/** A missing file has none. */
export function tailOf(path: string, bytes: number): Buffer {
  return endOf(path, bytes, "tail");
}

export function headOf(path: string, bytes: number): Buffer {
  return endOf(path, bytes, "head");
}

function endOf(path: string, bytes: number, end: "head" | "tail"): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return Buffer.alloc(0);
  const buffer = Buffer.allocUnsafe(Math.min(stats.size, bytes));
  const fd = openSync(path, "r");
  const length = readSync(fd, buffer, 0, buffer.length, end === "head" ? 0 : stats.size - buffer.length);
  closeSync(fd);
  return buffer.subarray(0, length);
}

/** The lines near a file's end that hold `word`, the last first. */
export function* lastLinesWith(word: string, path: string, tailBytes: number): Generator<string> {
  if (word === "") return;
  let tail = tailOf(path, tailBytes);

  for (let at = tail.lastIndexOf(word); at >= 0; at = tail.lastIndexOf(word)) {
    const start = tail.lastIndexOf("\n", at) + 1;
    const end = tail.indexOf("\n", at);
    yield tail.subarray(start, end < 0 ? undefined : end).toString();
    tail = tail.subarray(0, start);
  }
}
