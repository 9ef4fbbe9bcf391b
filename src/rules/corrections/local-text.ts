import { distinct } from "../../model/collections.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord, Revise, RevisedText } from "../../model/records.ts";
import type { Pattern } from "../wiki/fold.ts";
import { errorKey } from "../wiki/revisions.ts";

const WORDED = ["title", "rootCause", "general", "when", "details", "errorDescription"] as const;

/** New text is usually the old with a few words changed, so it is as private as the old. `teams` are the team's records. */
export function rewordsLocalText(
  revise: Revise,
  pattern: Pattern,
  teams: readonly KnowledgeRecord[],
): boolean {
  const { text, droppedErrors = [] } = revise;
  const sharedTexts: RevisedText[] = [
    ...ofType(teams, "lesson"),
    ...ofType(teams, "again"),
    ...ofType(teams, "revise").flatMap((shared) => [
      shared.text,
      ...(shared.moreErrors ?? []).map((errorDescription) => ({ errorDescription })),
    ]),
  ];
  const recorded = new Set(pattern.sightings.map(({ errorDescription }) => errorDescription));
  const isErrorTouched = (error: string, index: number): boolean =>
    index === 0 ||
    error === text.errorDescription ||
    !recorded.has(error) ||
    droppedErrors.includes(errorKey(error));
  const sources = {
    title: [pattern.title],
    rootCause: [pattern.rootCause],
    general: [pattern.general, pattern.unjudged.find(({ general }) => general === text.general)?.general],
    when: [pattern.when],
    details: pattern.details,
    errorDescription: pattern.errors.filter(isErrorTouched),
  };
  return WORDED.filter((field) => text[field] !== undefined).some((field) => {
    const crossed = pattern.conflicts
      .map((conflict) => conflict.revise.text[field])
      .filter((lost) => lost === text[field]);
    return distinct([...sources[field], ...crossed]).some((old) =>
      sharedTexts.every((shared) => shared[field] !== old),
    );
  });
}

/** The records that a correction is wholly about, if it gives no text. Its reason speaks of them, so it is as private as they are. */
export function recordsJudgedBy(record: KnowledgeRecord): string[] {
  if (record.type === "retract") return record.records;
  if (record.type === "restore") return record.supersedes;
  if (record.type !== "revise" || Object.keys(record.text).length > 0) return [];
  return [...(record.settles ?? []), ...record.supersedes];
}
