import { type Revise, type RevisedText, revisedText } from "../../model/records.ts";

/** A revision that lost to a concurrent one. It is shown, so that a person can settle the matter. */
export interface Conflict {
  field: keyof RevisedText;
  revise: Revise;
}

/** Field by field: a revision beats those it supersedes, and of the rest the latest stands. */
export function foldRevisions(revisions: readonly Revise[]): { text: RevisedText; conflicts: Conflict[] } {
  const text: RevisedText = {};
  const conflicts: Conflict[] = [];
  if (revisions.length === 0) return { text, conflicts };

  for (const field of revisedText.keyof().options) {
    const candidates = revisions.filter((revise) => revise.text[field] !== undefined);
    const superseded = new Set(candidates.flatMap((revise) => revise.supersedes));
    const rivals = candidates.filter((revise) => !superseded.has(revise.id));
    const winner = rivals.pop()?.text[field];
    if (winner === undefined) continue;
    Object.assign(text, { [field]: winner });
    for (const revise of rivals)
      if (String(revise.text[field]) !== String(winner)) conflicts.push({ field, revise });
  }
  return { text, conflicts };
}
