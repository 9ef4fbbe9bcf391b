import { z } from "zod";
import { messageOf, validate } from "../model/errors.ts";
import { withoutBlanks } from "../model/fields.ts";
import { contentId, timestamp } from "../model/ids.ts";
import { lesson } from "../model/records.ts";
import { parseJson } from "../model/text.ts";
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
