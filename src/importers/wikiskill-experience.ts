import * as z from "zod";
import { messageOf, validate } from "../model/errors.ts";
import { patternId, skillName, withoutBlanks } from "../model/fields.ts";
import { contentId, timestamp } from "../model/ids.ts";
import { lesson, type Sighting } from "../model/records.ts";
import { parseJson } from "../model/text.ts";
import { type Receipt, receipt } from "../model/usage.ts";
import type { ImportResult } from "./imported.ts";

const known = z
  .string()
  .optional()
  .transform((value) => (value === "unknown" ? undefined : value));

const oldRecord = lesson
  .omit({ type: true, format: true, writer: true, host: true, project: true, session: true, source: true })
  .extend({
    schemaVersion: z.literal(1),
    id: z.string(),
    at: timestamp,
    sessionId: known,
    workspaceId: known,
    cwd: known,
  });

const oldDraft = z.object({ at: timestamp, patternId });

/** Whether a path below a dsh-wikiskill-experience root holds its records. */
export function isExperienceLog(path: string): boolean {
  return /(^|\/)raw\/\d{4}-\d\d-\d\d\.jsonl$/i.test(path);
}

/** Reads one day's log of dsh-wikiskill-experience. A torn line is reported, and the rest is kept. */
export function readExperienceLog(file: string, text: string): ImportResult[] {
  return text.split("\n").flatMap((line, index): ImportResult[] => {
    if (!line.trim()) return [];
    const path = `${file}:${index + 1}`;
    try {
      const old = validate(oldRecord, withoutBlanks(parseJson(line, "the line")));
      const { schemaVersion: _, sessionId, workspaceId, cwd, ...fields } = old;
      const id = contentId(old.at, JSON.stringify([old.id, old.at, old.patternId, old.title]));
      return [
        {
          path,
          lesson: { ...fields, id, session: sessionId, source: old.id },
          workspace: workspaceId ?? cwd,
        },
      ];
    } catch (error) {
      return [{ path, reason: messageOf(error) }];
    }
  });
}

/** The patterns that p2/deferred-proposals.md holds drafts for. Their instructions were only placeholders. */
export function readOldDrafts(text: string): { at: string; patternId: string }[] {
  return [...text.matchAll(/^### Proposal (\S+) - (\S+)/gm)].flatMap(
    ([, at, name]) => oldDraft.safeParse({ at, patternId: name }).data ?? [],
  );
}

/** The skills that p3/releases.md last shows as published. */
export function readOldReleases(text: string): string[] {
  const latest = new Map(rowsOf(text).map(({ event, skill }) => [skill, event]));
  return [...latest]
    .filter(([skill, event]) => event === "publish" && skillName.safeParse(skill).success)
    .map(([skill]) => skill);
}

export function readOldReceipts(text: string): Receipt[] {
  return rowsOf(text).flatMap(
    ({ at, event, skill }) => receipt.safeParse({ at, skill, via: event }).data ?? [],
  );
}

/** A lesson as a line of the old log, for the copy that `mirrorProjectLayer` keeps in a project. */
export function formatOldRecord(record: Sighting): string {
  const { type: _, format: __, session, ...fields } = record;
  return `${JSON.stringify({ schemaVersion: 1, ...fields, again: record.type === "again" || undefined, sessionId: session ?? "unknown" })}\n`;
}

function rowsOf(text: string): { at: string; event: string; skill: string }[] {
  return [...text.matchAll(/^- *(\S+) *\| *(\S+) *\| *([^\s|]+)/gm)].map(
    ([, at = "", event = "", skill = ""]) => ({ at, event, skill }),
  );
}
