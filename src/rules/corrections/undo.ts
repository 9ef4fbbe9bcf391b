// Taking back: a retraction hides records, a restoration lifts one, and any correction can be undone.

import { invalidInput } from "../../model/errors.ts";
import { ofType } from "../../model/ledger.ts";
import type { Correction, KnowledgeRecord } from "../../model/records.ts";
import { count } from "../../model/text.ts";
import { retractionsAndMergesOf } from "../wiki/aliases.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Planned, recordIds } from "./planned.ts";

/** Hides the records named, or else all that the pattern has so far. */
export function retractionOf({ id, sightings, corrections }: Pattern, named?: string[]): Planned {
  const inForce = recordIds([...sightings, ...ofType(standingAmong(corrections), "revise")]);
  const stranger = named?.find((record) => !inForce.includes(record));
  if (stranger)
    throw invalidInput(`${stranger} is no lesson, sighting or revision of ${id} that is in force.`);
  const what = named
    ? `${count(named.length, "record")} of ${id}`
    : `${id} and its ${count(sightings.length, "record")}`;
  return {
    records: [{ type: "retract", patternId: id, records: named ?? inForce }],
    note: `Retracted ${what}. A restore undoes this.`,
  };
}

/** The corrections that no later one has taken back. */
export function standingAmong<Record extends KnowledgeRecord>(records: readonly Record[]): Record[] {
  const { retracted } = retractionsAndMergesOf(records);
  const lifted = new Set(ofType(records, "restore").flatMap(({ supersedes }) => supersedes));
  return records.filter(({ id }) => !retracted.has(id) && !lifted.has(id));
}

/**
 * Brings back a retracted pattern. Of one that stands, it undoes the merge that made `id` an alias, or else the last retraction.
 * `records` are all of the pattern's, in time order.
 */
export function restorationOf(id: string, records: readonly KnowledgeRecord[]): Planned {
  const standing = standingAmong(records);
  const isRetracted = ofType(standing, "lesson").length === 0;
  const merges = isRetracted ? [] : ofType(standing, "merge").filter(({ patternId }) => patternId === id);
  const lifted = merges.length > 0 ? merges : retractionsToLift(records);
  if (lifted.length === 0) throw invalidInput(`${id} is neither retracted nor merged.`);
  return {
    records: [{ type: "restore", patternId: id, supersedes: recordIds(lifted) }],
    note: merges.length > 0 ? `${id} is a pattern of its own again.` : `Restored ${id}.`,
  };
}

/** The last retraction, with any that hid the same records: two people may have retracted a pattern at once. */
export function retractionsToLift(records: readonly KnowledgeRecord[]): Correction[] {
  const standing = standingAmong(records);
  const retractions = ofType(standing, "retract").filter(({ superseded }) => !superseded);
  const lessons = recordIds(ofType(records, "lesson"));
  const lessonsIn = (hidden: readonly string[]): string[] => hidden.filter((id) => lessons.includes(id));
  if (ofType(standing, "lesson").length > 0) return retractions.slice(-1);
  const last = retractions.findLast(({ records: hidden }) => lessonsIn(hidden).length > 0);
  const wanted = lessonsIn(last?.records ?? []);
  return retractions.filter(({ records: hidden }) => wanted.every((id) => hidden.includes(id)));
}

/** The correction that leaves a pattern as if `made` had not been. */
export function undoingOf(made: Correction, records: readonly KnowledgeRecord[]): Planned {
  const { id, patternId } = made;
  if (!standingAmong(records).includes(made)) throw invalidInput(`${id} has been undone already.`);
  const note = `Undid the ${NOUNS[made.type]} of ${patternId}.`;
  if (made.type === "revise") return { records: [{ type: "retract", patternId, records: [id] }], note };
  if (made.type !== "restore") return { records: [{ type: "restore", patternId, supersedes: [id] }], note };

  const lifted = records.filter((record) => made.supersedes.includes(record.id));
  const retractions = ofType(lifted, "retract").map(({ records: hidden }) => ({
    type: "retract" as const,
    patternId,
    records: hidden,
  }));
  const merges = ofType(lifted, "merge").map(({ type, at, into, yields, since = at, settles, accepts }) => ({
    type,
    patternId,
    into,
    yields,
    since,
    settles,
    accepts,
  }));
  return { records: [...retractions, ...merges], note };
}

const NOUNS = { revise: "revision", retract: "retraction", restore: "restoration", merge: "merge" };
