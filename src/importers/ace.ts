import { parseDate } from "../model/dates.ts";
import { messageOf } from "../model/errors.ts";
import { contentId, digest, slugOf, UNDATED } from "../model/ids.ts";
import type { ImportedLesson, ImportResult } from "./imported.ts";

const HEADING = /^###\s*\[ace-(\d+)\]\s*(\S.*)$/i;
const LABELLED = /^[-*]\s*(条件|做法|依据|元数据|归档)\s*[:：]\s*(.*)$/;
const NOT_GIVEN = "（未注明）";

interface AceEntry {
  id: string;
  title: string;
  lines: string[];
  isArchived: boolean;
}

export function isAcePlaybook(text: string): boolean {
  return /^# ACE (操作手册|归档)/m.test(text) || text.split("\n").some((line) => HEADING.test(line));
}

/** Reads a playbook or an archive of dsh-ace, in any of its variants. */
export function readAcePlaybook(file: string, text: string): ImportResult[] {
  const entries: AceEntry[] = [];
  let isArchived = false;
  let isInEntry = false;
  for (const line of text.split("\n").map((untrimmed) => untrimmed.trimEnd())) {
    const [, number, title = ""] = HEADING.exec(line) ?? [];
    if (/^(# ACE 归档|## 归档区)/.test(line)) {
      isArchived = true;
      isInEntry = false;
    } else if (number) {
      entries.push({ id: `ace-${number.padStart(3, "0")}`, title, lines: [], isArchived });
      isInEntry = true;
    } else if (isInEntry && line) entries.at(-1)?.lines.push(line);
  }
  return entries.map((entry) => {
    const path = `${file}#${entry.id}`;
    try {
      return { path, ...lessonOf(entry) };
    } catch (error) {
      return { path, reason: messageOf(error) };
    }
  });
}

function lessonOf({ id, title, lines, isArchived }: AceEntry): Omit<ImportedLesson, "path"> {
  const labelled = new Map<string, string>();
  for (const line of lines) {
    const [, label, value = ""] = LABELLED.exec(line) ?? [];
    if (label) labelled.set(label, value);
  }
  const field = (label: string): string | undefined =>
    labelled.get(label)?.replace(NOT_GIVEN, "") || undefined;
  const when = field("条件");
  const general = field("做法");
  const rootCause = field("依据");
  const counters = field("元数据");
  const archival = field("归档");
  const created = /\bcreated=(\S+)/.exec(counters ?? "")?.[1];
  const at = created ? parseDate(created) : UNDATED;
  const notes = lines.filter((line) => !LABELLED.test(line));
  // Counters change with every use, so they are no part of what the lesson is.
  const content = JSON.stringify([title, when, general, rootCause, notes]);
  const slug = slugOf(title.replace(/[^\p{ASCII}]/gu, " ").trim() || "ace");
  const hash = digest(`${title}\n${when}\n${general}`, 6);
  const archiveNote = archival ? `Archived in dsh-ace: ${archival}` : "Archived in dsh-ace.";
  return {
    archived: archival || isArchived ? archiveNote : undefined,
    lesson: {
      id: contentId(at, content),
      at,
      patternId: `${slug}-${hash}`,
      kind: "strategy",
      title,
      rootCause,
      general,
      when,
      transfer: "conditional",
      details: [...notes, ...(counters ? [`History in dsh-ace: ${counters}`] : [])].join("\n") || undefined,
      source: id,
      wikiInjected: false,
    },
  };
}
