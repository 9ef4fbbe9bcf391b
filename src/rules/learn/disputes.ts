// The open questions about a pattern's text. Each has a name, so that an answer settles that one alone.

import type { RevisedField } from "../../model/records.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Conflict, wordingIn } from "../wiki/revisions.ts";
import { rivalsOf } from "./methods.ts";

export interface Dispute {
  /** The lesson's id, or the revision's id and the field. */
  name: string;
  field: RevisedField;
  standing: string;
  other: string;
  /** When the other text was written, and by whom. */
  at: string;
  writer: string;
  /** Present if two revisions crossed. If not, a later lesson gives another fix. */
  conflict?: Conflict;
}

/** Rival fixes come first, the newest of them first. */
export function disputesOf(pattern: Pattern): Dispute[] {
  const rivals = [...rivalsOf(pattern)].map(
    ({ id, general, at, writer }): Dispute => ({
      name: id,
      field: "general",
      standing: pattern.general ?? "",
      other: general,
      at,
      writer,
    }),
  );
  const crossings = pattern.conflicts.map((conflict): Dispute => {
    const { field, revise, winner } = conflict;
    const { id, at, writer } = revise;
    const texts = { standing: wordingIn(winner, field), other: wordingIn(revise, field) };
    return { name: `${id}:${field}`, field, ...texts, at, writer, conflict };
  });
  return [...rivals, ...crossings];
}
