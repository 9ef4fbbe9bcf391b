import { messageOf } from "../model/errors.ts";
import { contentId, digest, slugOf, UNDATED } from "../model/ids.ts";
import { parseDate } from "./dates.ts";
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
    if (/^(# ACE 归档|## 归档区)/.test(line)) [isArchived, isInEntry] = [true, false];
    else if (number) {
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
  const labelled = new Map(
    lines.flatMap(
      (line) =>
        LABELLED.exec(line)
          ?.slice(1, 2)
          .map((label) => [label, line.replace(LABELLED, "$2")] as const) ?? [],
    ),
  );
  const [when, general, rootCause, counters, archival] = ["条件", "做法", "依据", "元数据", "归档"].map(
    (label) => labelled.get(label)?.replace(NOT_GIVEN, "") || undefined,
  );
  const created = /\bcreated=(\S+)/.exec(counters ?? "")?.[1];
  const at = created ? parseDate(created) : UNDATED;
  const notes = lines.filter((line) => !LABELLED.test(line));
  // Counters change with every use, so they are no part of what the lesson is.
  const content = JSON.stringify([title, when, general, rootCause, notes]);
  return {
    archived: archival || isArchived ? `Archived in dsh-ace${archival ? `: ${archival}` : "."}` : undefined,
    lesson: {
      id: contentId(at, content),
      at,
      patternId: `${slugOf(title.replace(/[^\p{ASCII}]/gu, " ").trim() || "ace")}-${digest(`${title}\n${when}\n${general}`, 6)}`,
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
