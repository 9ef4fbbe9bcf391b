import { dirname, join } from "node:path";
import { fingerprintOfText } from "../../importers/notes/earlier-imports.ts";
import { isAgentsMemory, readFrontMatter } from "../../importers/notes/front-matter.ts";
import { whyNoNote } from "../../importers/notes/indexes.ts";
import { isMemoryGraph, readMemoryGraph } from "../../importers/notes/memory-graph.ts";
import type { Reading } from "../../importers/notes/note.ts";
import { readNote } from "../../importers/notes/note.ts";
import type { NoteFormat, Place } from "../../importers/notes/places.ts";
import { RULE_FILES } from "../../importers/notes/places.ts";
import { includesIn, readRuleFile } from "../../importers/notes/rule-file.ts";
import type { AgentName } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { LIMITS, overLimit } from "../../model/limits.ts";
import { decodeText, unixLines } from "../../model/text.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import { readSource } from "../../system/disk.ts";
import { smallText } from "../../system/small-text.ts";
import { personalAmong } from "../machine/personal-files.ts";

/** A file of notes, read and redacted. */
export interface NoteFile extends Reading {
  format: NoteFormat;
  /** Of the file as it was written. */
  fingerprint: string;
  /** It holds one lesson, not one for each rule or entity. */
  isWhole: boolean;
  /** For each note, the agents that load it by themselves. */
  loadedBy: AgentName[][];
  /** Why it gives no lesson. */
  leftOut?: string;
}

async function textOf(root: string, file: string, limit: number): Promise<string> {
  const read = await readSource(root, file, limit);
  if ("reason" in read) throw invalidInput(read.reason);
  return decodeText(read.bytes).trim();
}

/** Throws if the file cannot be read. `scope` is the folder that a file of rules governs, from its project's root. */
export async function readNoteFile(
  root: string,
  file: string,
  place: Place,
  redactor: Redactor,
  scope?: string,
): Promise<NoteFile> {
  const { format } = place;
  const written = await textOf(
    root,
    file,
    format === "memory-server" ? LIMITS.inputBytes : LIMITS.documentBytes,
  );
  if (written === "") throw invalidInput("is empty");
  const common = { format, fingerprint: fingerprintOfText(written), isWhole: false, loadedBy: [] };
  if (format === "memory-server") {
    if (!isMemoryGraph(written))
      throw invalidInput(
        "is not in the format of the reference memory server; `wikiskill record --file` reads lessons",
      );
    return { ...common, ...readMemoryGraph(await redactor.text(written)) };
  }
  if (format === "agent-rules") {
    const reading = readRuleFile(await redactor.text(written), scope, file);
    const siblings = await siblingsOf(root, file, place, redactor);
    const loadedBy = reading.notes.map(({ ownWords }) =>
      distinct([
        ...place.loadedBy,
        ...siblings.filter((other) => other.holds(ownWords)).flatMap((other) => other.loadedBy),
      ]),
    );
    return {
      ...common,
      ...reading,
      loadedBy,
      isPersonal: isAgentsMemory(readFrontMatter(written).fields),
      leftOut: reading.notes.length === 0 ? "holds no rule" : undefined,
    };
  }
  const leftOut = whyNoNote(file, written);
  if (leftOut) return { ...common, notes: [], warnings: [], leftOut };
  if (written.length > LIMITS.detailsChars)
    throw invalidInput(
      `${overLimit(written.length, "characters", LIMITS.detailsChars)}. Split it into several notes`,
    );
  const reading = readNote(file, await redactor.text(written));
  const isMemory = reading.isPersonal === true && format === "markdown";
  return {
    ...common,
    ...reading,
    format: isMemory ? "claude-memory" : format,
    isWhole: true,
    loadedBy: [[...place.loadedBy]],
  };
}

/** Whether the file at this path is one person's own, by its place or by what it says. */
export async function isPersonalNote(env: NodeJS.ProcessEnv, path: string): Promise<boolean> {
  const text = unixLines(smallText(path) ?? "").trim();
  if (/\.jsonl?$/i.test(path) || isAgentsMemory(readFrontMatter(text).fields)) return true;
  return (await personalAmong(env, [path])).has(path);
}

interface Sibling {
  loadedBy: readonly AgentName[];
  holds(rule: string | undefined): boolean;
}

/** Teams often keep one text under several names: as a copy, a link, or a line such as `@AGENTS.md`. */
async function siblingsOf(
  root: string,
  file: string,
  { governs }: Place,
  redactor: Redactor,
): Promise<Sibling[]> {
  const folder = governs ?? dirname(join(root, file));
  const siblings: Sibling[] = [];
  for (const [name, loadedBy] of Object.entries(RULE_FILES)) {
    const text = await textOf(folder, name, LIMITS.documentBytes).catch(() => undefined);
    if (text === undefined) continue;
    const loadsAll = includesIn(text).some((path) => join(folder, path) === join(root, file));
    const rules = new Set(readRuleFile(await redactor.text(text)).notes.map((note) => note.ownWords));
    siblings.push({ loadedBy, holds: (rule) => loadsAll || rules.has(rule) });
  }
  return siblings;
}
