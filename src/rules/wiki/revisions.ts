import { distinct, groupBy } from "../../model/collections.ts";
import type { Lesson } from "../../model/records.ts";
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
    const rivals = unsuperseded(revisions, field);
    const winner = rivals.pop()?.text[field];
    if (winner === undefined) continue;
    Object.assign(text, { [field]: winner });
    for (const revise of rivals)
      if (String(revise.text[field]) !== String(winner)) conflicts.push({ field, revise });
  }
  return { text, conflicts };
}

/** The revisions that a new one must supersede: for each field that it sets, those that nothing has superseded yet. */
export function headsOf(revisions: readonly Revise[], text: RevisedText): string[] {
  const fields = revisedText.keyof().options.filter((field) => text[field] !== undefined);
  return distinct(fields.flatMap((field) => unsuperseded(revisions, field).map(({ id }) => id)));
}

function unsuperseded(revisions: readonly Revise[], field: keyof RevisedText): Revise[] {
  const candidates = revisions.filter((revise) => revise.text[field] !== undefined);
  const superseded = new Set(candidates.flatMap((revise) => revise.supersedes));
  return candidates.filter((revise) => !superseded.has(revise.id));
}

/** Sorts the lessons that give another method than the standing one by what revisions have said of them. */
export function judgeMethods(
  lessons: readonly Lesson[],
  standing: string | undefined,
  revisions: readonly Revise[],
): { unjudged: Lesson[]; accepted: Lesson[]; overruled: string[] } {
  const verdicts = new Map<string, boolean>();
  for (const { at, text, settles, accepts = [] } of revisions) {
    if (text.general !== undefined) for (const id of verdicts.keys()) verdicts.set(id, false);
    // Version 0.1.0 named no lessons. Its revision of a method judged all that came before.
    const judged =
      settles ??
      lessons.filter((lesson) => text.general !== undefined && lesson.at <= at).map(({ id }) => id);
    for (const id of judged) verdicts.set(id, accepts.includes(id));
  }

  const result: ReturnType<typeof judgeMethods> = { unjudged: [], accepted: [], overruled: [] };
  for (const [method, alike] of groupBy(lessons, ({ general }) => general)) {
    if (!method || method === standing) continue;
    const judged = alike.find(({ id }) => verdicts.has(id));
    if (!judged) result.unjudged.push(alike[0]);
    else if (verdicts.get(judged.id)) result.accepted.push(judged);
    else result.overruled.push(method);
  }
  return result;
}
