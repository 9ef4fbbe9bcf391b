// What a writer should know about a lesson that will do less than they expect.

import { distinct } from "../../model/collections.ts";
import type { KnowledgeRecord, Sighting } from "../../model/records.ts";
import { isSighting } from "../../model/records.ts";
import { reachOf } from "../search/failures/reach.ts";
import { signatureOf } from "../search/failures/signature.ts";
import { missingFrom } from "../wiki/substance.ts";
import { quoted } from "./concerns.ts";

const NAMED_IN_A_BATCH = 5;

export function adviceOn(record: KnowledgeRecord): string[] {
  if (!isSighting(record)) return [];
  const missing = record.type === "lesson" ? missingFrom(record) : [];
  const wanted = {
    rootCause: "rootCause should say why it happened",
    general: "general should say what to do next time",
  };
  const effect = missing.includes("general")
    ? "no agent is told of it, and it is no evidence"
    : "it is no evidence";
  return distinct([
    missing.length > 0
      ? `It is incomplete, so ${effect}: ${missing.map((field) => wanted[field]).join(", and ")}. Revise it.`
      : undefined,
    adviceOnError(record),
  ]);
}

function adviceOnError(record: Sighting): string | undefined {
  if (!record.errorDescription) return undefined;
  const signature = signatureOf(record.errorDescription);
  if (signature.statement.length === 0)
    return "Its errorDescription is too vague to tell this failure from others, so it will seldom be recalled. Quote the line that names the fault.";
  if (record.type !== "lesson") return undefined;
  const { isBound, subjects } = reachOf(signature, { ...record, id: record.patternId });
  if (!isBound) return undefined;
  const [subject] = subjects;
  const effect = subject
    ? `the lesson is told only where the error names ${quoted(subject)}`
    : "the lesson is told only where the lines around it recur too; quote one that names the file or function";
  return `Its error is too common to stand alone, so ${effect}. If it is about that message in general, say so in its title.`;
}

export function adviceOnBatch(records: readonly KnowledgeRecord[]): string[] {
  if (records.length === 1) return [];
  const named: string[] = [];
  for (const record of records) {
    if (named.length === NAMED_IN_A_BATCH) return [...named, "There may be more."];
    const advice = adviceOn(record);
    if (advice.length > 0) named.push(`${record.patternId}: ${advice.join(" ")}`);
  }
  return named;
}
