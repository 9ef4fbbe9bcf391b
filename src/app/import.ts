import { basename, dirname, join } from "node:path";
import type { ImportedLesson, ImportResult } from "../importers/imported.ts";
import { readMarkdownLesson } from "../importers/markdown.ts";
import { isExperienceLog, readExperienceLog } from "../importers/wikiskill-experience.ts";
import { type Entry, type Skipped, toEntry } from "../model/entries.ts";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { decodeText } from "../model/text.ts";
import { kindOf, readSource, walk } from "../store/disk.ts";
import type { Branch } from "../store/journal.ts";
import type { Redactor } from "../wiki/redact.ts";
import type { Machine } from "./machine.ts";

export interface Imported {
  ok: true;
  format: "dsh-wikiskill-experience" | "markdown";
  imported: number;
  /** Of those, how many lack a cause or a method. */
  incomplete: number;
  alreadyPresent: number;
  skipped: Skipped[];
  redacted: string[];
  dryRun: boolean;
}

interface Source {
  format: Imported["format"];
  root: string;
  results: ImportResult[];
}

/** Reads another tool's data, which it leaves untouched, and adds what is new as one commit. */
export async function importLessons(
  machine: Machine,
  path: string,
  { dryRun = false, keepLocal = false } = {},
): Promise<Imported> {
  const { format, root, results } = await readLessons(path);
  const purged = await machine.purged();
  const known = new Set([...(await machine.records()).map(({ id }) => id), ...purged]);
  const redactor = machine.redactor();
  const entries: Record<Branch, Entry[]> = { local: [], shared: [] };
  const report: Imported = {
    ok: true,
    format,
    imported: 0,
    incomplete: 0,
    alreadyPresent: 0,
    skipped: [],
    redacted: [],
    dryRun,
  };

  for (const [index, result] of results.entries()) {
    machine.progress(`Importing ${index + 1} of ${results.length}`);
    if ("reason" in result) report.skipped.push(result);
    else if (known.has(result.lesson.id)) report.alreadyPresent++;
    else {
      try {
        const folder = result.workspace ?? root;
        const branch = await machine.branchFor(folder);
        entries[keepLocal ? "local" : branch].push(await toLesson(machine, result, folder, redactor));
        known.add(result.lesson.id);
        report.imported++;
        if (!(result.lesson.rootCause && result.lesson.general)) report.incomplete++;
      } catch (error) {
        report.skipped.push({ path: result.path, reason: messageOf(error) });
      }
    }
  }
  if (!dryRun) await machine.write(entries);
  return { ...report, redacted: redactor.kinds };
}

async function toLesson(
  machine: Machine,
  { lesson }: ImportedLesson,
  folder: string,
  redactor: Redactor,
): Promise<Entry> {
  const project = (await machine.project(folder)).id;
  return toEntry({
    ...(await machine.envelope()),
    type: "lesson",
    host: "import",
    project,
    ...(await redactor.fields(lesson)),
  });
}

async function readLessons(path: string): Promise<Source> {
  const kind = await kindOf(path);
  if (!kind) throw new WikiSkillError("not-found", `${path} does not exist.`);
  const root = kind === "folder" ? path : dirname(path);
  const isForeign = (name: string): boolean => name.startsWith(".") || name === "node_modules";
  const { files, links } =
    kind === "folder" ? await walk(root, "", isForeign) : { files: [basename(path)], links: [] };

  // The Markdown beside an old wiki's logs is derived from them.
  const logs = files.filter((file) => isExperienceLog(join(root, file).replaceAll("\\", "/")));
  const isMarkdown = (file: string): boolean => /\.(md|markdown)$/i.test(file);
  const chosen = logs.length > 0 ? logs : files.filter(isMarkdown);
  const results: ImportResult[] = links
    .filter(isMarkdown)
    .map((link) => ({ path: link, reason: "is a link, not a file" }));
  if (chosen.length + results.length === 0) {
    throw new WikiSkillError(
      "not-found",
      `${path} holds neither Markdown files nor a dsh-wikiskill-experience wiki (raw/*.jsonl).`,
    );
  }
  for (const name of chosen) {
    const file = await readSource(root, name, logs.length > 0 ? LIMITS.inputBytes : LIMITS.documentBytes);
    try {
      if ("reason" in file) results.push(file);
      else if (logs.length === 0) results.push(readMarkdownLesson(name, decodeText(file.bytes)));
      else for (const result of readExperienceLog(name, decodeText(file.bytes))) results.push(result);
    } catch (error) {
      results.push({ path: name, reason: messageOf(error) });
    }
  }
  return { format: logs.length > 0 ? "dsh-wikiskill-experience" : "markdown", root, results };
}
