import type { Readable } from "node:stream";
import { LIMITS } from "../../model/limits.ts";
import { decodeText, parseJson } from "../../model/text.ts";
import { readInput } from "../../system/disk.ts";
import type { Submission } from "./record.ts";

/** Reads one JSON object, an array of them, or JSON Lines. */
export async function readSubmissions(source: string | Readable): Promise<Submission[]> {
  const name = typeof source === "string" ? source : "The input";
  const text = decodeText(await readInput(source, LIMITS.inputBytes), name);
  const lines = text
    .split("\n")
    .flatMap((line, index) => (line.trim() ? [{ line, origin: `line ${index + 1}` }] : []));
  // A document that spans lines cannot have a whole object on its first.
  if (lines.length !== 1 && /^\s*\{.*\}\s*$/s.test(lines[0]?.line ?? "{}")) {
    return lines.map(({ line, origin }) => ({ value: parseJson(line, origin), origin }));
  }
  const value = parseJson(text, name);
  return Array.isArray(value)
    ? value.map((item, index) => ({ value: item, origin: `item ${index + 1}` }))
    : [{ value }];
}

export async function readJson(source: Readable, limit: number = LIMITS.documentBytes): Promise<unknown> {
  return parseJson(decodeText(await readInput(source, limit), "The request"), "The request");
}

export async function readText(path: string): Promise<string> {
  return decodeText(await readInput(path, LIMITS.supportFileBytes), path);
}

/** A program's output is whatever bytes it printed, so none are refused. */
export async function readOutput(source: Readable): Promise<string> {
  return new TextDecoder().decode(await readInput(source, LIMITS.inputBytes));
}
