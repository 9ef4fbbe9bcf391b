import * as z from "zod";
import { fieldsOf } from "./collections.ts";
import { messageOf, validate } from "./errors.ts";
import { envelope } from "./fields.ts";
import { byTime } from "./ids.ts";
import { PATHS } from "./layout.ts";
import { type LedgerEntry, ledgerEntry } from "./ledger.ts";
import { type KnowledgeRecord, knowledgeRecord } from "./records.ts";
import { compareText, decodeText, parseJson } from "./text.ts";
import { type UsageFile, usageFile } from "./usage.ts";
import { FORMAT } from "./version.ts";

/** Any immutable file under knowledge/. */
export type Entry = KnowledgeRecord | LedgerEntry | UsageFile;

export interface Skipped {
  path: string;
  reason: string;
}

export interface Unreadable extends Skipped {
  /** A newer WikiSkill wrote it. A higher `format` also stops the compile; an unknown type or `value` does not. */
  newer?: "format" | "value";
}

/** A file as a folder or a commit gave it: its bytes, or why they were not read. */
export type SourceFile = { path: string; bytes: Uint8Array } | Skipped;

export interface Contents {
  records: KnowledgeRecord[];
  ledger: LedgerEntry[];
  usage: UsageFile[];
  skipped: Unreadable[];
}

const RECORD_TYPES: ReadonlySet<unknown> = new Set(
  knowledgeRecord.options.map(({ shape }) => shape.type.value),
);

export function isRecord(entry: Entry): entry is KnowledgeRecord {
  return RECORD_TYPES.has(entry.type);
}

export function isEntry(parsed: Entry | Unreadable): parsed is Entry {
  return "id" in parsed;
}

export function entryPath(entry: Entry): string {
  const folder = isRecord(entry) ? PATHS.raw : entry.type === "usage" ? PATHS.usage : PATHS.ledger;
  const { id } = entry;
  return `${folder}/${id.slice(0, 4)}/${id.slice(4, 6)}/${id.slice(6, 8)}/${id}.json`;
}

export function idInPath(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1, -".json".length);
}

function schemaFor(value: unknown): z.ZodType<Entry> {
  const { type } = fieldsOf(value);
  if (RECORD_TYPES.has(type)) return knowledgeRecord;
  return type === "usage" ? usageFile : ledgerEntry;
}

/** Why a value looks like the work of a newer WikiSkill: its only faults are words that this version does not know. */
export function newerIn(value: unknown): Omit<Unreadable, "path"> | undefined {
  const { format } = fieldsOf(value);
  if (typeof format === "number" && Number.isInteger(format) && format > FORMAT)
    return { reason: `has format ${format}; this WikiSkill reads format ${FORMAT}`, newer: "format" };
  if (!z.object(envelope).safeParse(value).success) return undefined;
  const issues = schemaFor(value).safeParse(value).error?.issues ?? [];
  const isUnknownWord = ({ code, path }: z.core.$ZodIssue): boolean =>
    (code === "invalid_value" || code === "invalid_union") && typeof valueAt(value, path) === "string";
  if (issues.length === 0 || !issues.every(isUnknownWord)) return undefined;
  const fields = issues.map(({ path }) => path.join(".")).join(", ");
  return { reason: `was written by a newer WikiSkill; this one does not know its ${fields}`, newer: "value" };
}

function valueAt(value: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce(
    (inner, key) => (Array.isArray(inner) ? inner[Number(key)] : fieldsOf(inner)[String(key)]),
    value,
  );
}

/** Whether a file is somebody's work, which must not be lost, even if this version cannot read it. */
export function isWorthKeeping(parsed: Entry | Unreadable | undefined): boolean {
  return parsed !== undefined && (isEntry(parsed) || parsed.newer !== undefined);
}

/** Checks a value against the stored form, which also puts its keys in their stored order. */
export function toEntry(value: unknown): Entry {
  const schema = schemaFor(value);
  // Entries come by the thousand, so they do get a compiled parser.
  return schema.safeParse(value).data ?? validate(schema, value);
}

export function parseEntry(file: SourceFile): Entry | Unreadable {
  if ("reason" in file) return file;
  const { path } = file;
  let value: unknown;
  try {
    value = parseJson(decodeText(file.bytes));
    const entry = toEntry(value);
    // One path for each id is what makes a copied file count once.
    if (entryPath(entry) !== path)
      return { path, reason: `holds a record that belongs at ${entryPath(entry)}` };
    return entry;
  } catch (error) {
    return { path, reason: messageOf(error), ...newerIn(value) };
  }
}

/** Sorts files by kind and time, so that nothing downstream depends on the order of arrival. */
export function collect(files: Iterable<Entry | Unreadable>, purged: ReadonlySet<string>): Contents {
  const contents: Contents = { records: [], ledger: [], usage: [], skipped: [] };
  for (const file of files) {
    if (!isEntry(file)) contents.skipped.push(file);
    else if (purged.has(file.id)) continue;
    else if (isRecord(file)) contents.records.push(file);
    else if (file.type === "usage") contents.usage.push(file);
    else contents.ledger.push(file);
  }
  for (const entries of [contents.records, contents.ledger, contents.usage]) entries.sort(byTime);
  contents.skipped.sort((a, b) => compareText(a.path, b.path));
  return contents;
}
