import { distinct } from "../../model/collections.ts";
import { invalidInput, validate, WikiSkillError } from "../../model/errors.ts";
import { byTime } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import { isBy, isSighting } from "../../model/records.ts";
import { curateInput } from "../../model/tool-inputs.ts";
import type { Library } from "../../store/catalog/library.ts";

type Operation = Record<string, unknown>;

const selector = curateInput.pick({
  action: true,
  patternId: true,
  from: true,
  records: true,
  session: true,
  writer: true,
});

/** One operation may stand for several: a merge or a separation of a group, or a retraction of all that a session or a writer recorded. */
export function singleOperations(operation: Operation, library: Library): Operation[] {
  const { action, patternId, from, records, session, writer } = validate(selector, operation);
  if (action === "merge" && from) {
    const { from: _, ...merge } = operation;
    return distinct([patternId, ...from]).map((id) => ({ ...merge, patternId: id }));
  }
  if (action === "separate") {
    const group = distinct([patternId, ...(from ?? [])]);
    if (group.length < 2) return [{ ...operation, patternId: group[0], from: [] }];
    return group
      .slice(0, -1)
      .map((id, index) => ({ ...operation, patternId: id, from: group.slice(index + 1) }));
  }
  if (action === "undo") return undoings(operation, records ?? [], library);
  if (action !== "retract" || !(records || session || writer)) return [operation];

  const { session: _session, writer: _writer, ...retract } = operation;
  const patterns = patternId
    ? [library.require(patternId)]
    : library.cards.flatMap(({ id }) => library.find(id) ?? []);
  const picked = patterns.flatMap(({ id, sightings, corrections }) => {
    const ids = [...sightings, ...ofType(corrections, "revise")]
      .filter(
        (record) =>
          isBy(record, { session, writer }) && !library.catalog.retractionsAndMerges.retracted.has(record.id),
      )
      .map((record) => record.id)
      .filter((record) => records?.includes(record) ?? true);
    return ids.length > 0 ? [{ ...retract, patternId: id, records: ids }] : [];
  });
  const unknown = records?.find((id) => !picked.some((each) => each.records.includes(id)));
  if (unknown || picked.length === 0)
    throw new WikiSkillError(
      "not-found",
      `No record in force ${unknown ? `has the id ${unknown}` : "fits that"}. \`wikiskill list --records\` shows those that this project sees.`,
    );
  return picked;
}

/** Corrections are undone the latest first. */
function undoings(operation: Operation, ids: readonly string[], library: Library): Operation[] {
  if (ids.length === 0) throw invalidInput("records: name the corrections to undo.");
  const { patternId } = validate(selector, operation);
  const records = patternId
    ? library.visibleRecords(patternId)
    : [...library.catalog.allRecords()].flatMap(({ entries }) => entries);
  const made = records.filter((record) => ids.includes(record.id) && !isSighting(record));
  const unknown = ids.find((id) => !made.some((record) => record.id === id));
  if (unknown)
    throw new WikiSkillError(
      "not-found",
      `No correction has the id ${unknown}. \`wikiskill show\` lists a pattern's. A lesson is taken back with retract.`,
    );
  return made
    .sort((a, b) => byTime(b, a))
    .map((record) => ({ ...operation, patternId: record.patternId, records: [record.id] }));
}
