import { messageOf, validate } from "./errors.ts";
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
  newerFormat?: true;
}

/** A file as a folder or a commit gave it: its bytes, or why they were not read. */
export type SourceFile = { path: string; bytes: Uint8Array } | Skipped;

export interface Contents {
  records: KnowledgeRecord[];
  ledger: LedgerEntry[];
  usage: UsageFile[];
  skipped: Unreadable[];
}

const RECORD_TYPES: ReadonlySet<string> = new Set(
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

/** Checks a value against the stored form, which also puts its keys in their stored order. */
export function toEntry(value: unknown): Entry {
  const { type } = Object(value);
  const schema = RECORD_TYPES.has(type) ? knowledgeRecord : type === "usage" ? usageFile : ledgerEntry;
  // Entries come by the thousand, so they do get a compiled parser.
  return schema.safeParse(value).data ?? validate(schema, value);
}

export function parseEntry(file: SourceFile): Entry | Unreadable {
  if ("reason" in file) return file;
  const { path } = file;
  try {
    const value = parseJson(decodeText(file.bytes));
    const { format } = Object(value);
    if (Number.isInteger(format) && format > FORMAT) {
      return {
        path,
        reason: `has format ${format}; this WikiSkill reads format ${FORMAT}`,
        newerFormat: true,
      };
    }
    const entry = toEntry(value);
    // One path for each id is what makes a copied file count once.
    if (entryPath(entry) !== path)
      return { path, reason: `holds a record that belongs at ${entryPath(entry)}` };
    return entry;
  } catch (error) {
    return { path, reason: messageOf(error) };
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
