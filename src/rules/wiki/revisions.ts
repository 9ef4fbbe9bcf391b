import { distinct, groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Lesson, Merge, RevisedField, Sighting } from "../../model/records.ts";
import { REVISED_FIELDS, type Revise, type RevisedText } from "../../model/records.ts";

/** A revision that lost to a concurrent one. It is shown, so that a person can settle the matter. */
export interface Conflict {
  field: RevisedField;
  revise: Revise;
  winner: Revise;
}

export interface Revised {
  text: RevisedText;
  /** The revision that each field's text comes from. */
  by: Partial<Record<RevisedField, Revise>>;
  conflicts: Conflict[];
}

/** Field by field: a revision beats those it supersedes, and of the rest the latest stands. */
export function foldRevisions(revisions: readonly Revise[]): Revised {
  const revised: Revised = { text: {}, by: {}, conflicts: [] };
  if (revisions.length === 0) return revised;

  for (const field of REVISED_FIELDS) {
    const rivals = unsuperseded(revisions, field);
    const winner = rivals.pop();
    if (!winner) continue;
    Object.assign(revised.text, { [field]: winner.emptied?.includes(field) ? "" : winner.text[field] });
    revised.by[field] = winner;
    for (const revise of rivals)
      if (wordingIn(revise, field) !== wordingIn(winner, field))
        revised.conflicts.push({ field, revise, winner });
  }
  return revised;
}

/** What a revision gave as a field's text. A list has an item on each line. */
export function wordingIn({ text, emptied, moreErrors = [] }: Revise, field: RevisedField): string {
  if (emptied?.includes(field)) return "";
  return [text[field] ?? "", field === "errorDescription" ? moreErrors : []].flat().join("\n");
}

/** The revisions that a new one must supersede: for each field that it sets, those that nothing has superseded yet. */
export function headsOf(revisions: readonly Revise[], text: RevisedText): string[] {
  const fields = REVISED_FIELDS.filter((field) => text[field] !== undefined);
  return distinct(fields.flatMap((field) => unsuperseded(revisions, field).map(({ id }) => id)));
}

function unsuperseded(revisions: readonly Revise[], field: RevisedField): Revise[] {
  const about = revisions.filter(({ text, keeps }) => text[field] !== undefined || keeps === field);
  const superseded = new Set(about.flatMap((revise) => revise.supersedes));
  return about.filter(({ id, text }) => text[field] !== undefined && !superseded.has(id));
}

/** A revision names an error that it drops by this, since the error's text may be more private than the revision. */
export function errorKey(error: string): string {
  return digest(error, 12);
}

/** A sighting's error, as a revision leaves it. The pattern goes on learning from sightings that come later. */
export function errorsAfter({ at, errorDescription }: Sighting, revise: Revise | undefined): string[] {
  const recorded = errorDescription ? [errorDescription] : [];
  if (!revise) return recorded;
  // An earlier release's revision replaced every error.
  const isDropped = (error: string): boolean =>
    at <= revise.at && (revise.droppedErrors?.includes(errorKey(error)) ?? true);
  const written = [revise.text.errorDescription ?? "", ...(revise.moreErrors ?? [])].filter(Boolean);
  return [...written, ...recorded.filter((error) => !isDropped(error))];
}

export interface Judged {
  /** The first lesson of each other method that nobody has judged yet, and of each that was judged to hold too. */
  unjudged: Lesson[];
  accepted: Lesson[];
  /** The methods that were judged not to hold. */
  overruled: string[];
}

/** Sorts the lessons that give another method than the standing one by what corrections have said of them. */
export function judgeMethods(
  lessons: readonly Lesson[],
  standing: string | undefined,
  corrections: readonly (Revise | Merge)[],
): Judged {
  const verdicts = new Map<string, boolean>();
  for (const correction of corrections) {
    const { at, settles, accepts = [] } = correction;
    const setsMethod = correction.type === "revise" && correction.text.general !== undefined;
    if (setsMethod) for (const id of verdicts.keys()) verdicts.set(id, false);
    // Version 0.1.0 named no lessons. Its revision of a method judged all that came before.
    const judged = settles ?? lessons.filter((lesson) => setsMethod && lesson.at <= at).map(({ id }) => id);
    for (const id of judged) verdicts.set(id, accepts.includes(id));
  }

  const result: Judged = { unjudged: [], accepted: [], overruled: [] };
  for (const [method, alike] of groupBy(lessons, ({ general }) => general)) {
    if (!method || method === standing) continue;
    const judged = alike.find(({ id }) => verdicts.has(id));
    if (!judged) result.unjudged.push(alike[0]);
    else if (verdicts.get(judged.id)) result.accepted.push(judged);
    else result.overruled.push(method);
  }
  return result;
}
