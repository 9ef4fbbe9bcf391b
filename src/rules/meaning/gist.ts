import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { Pattern } from "../wiki/fold.ts";

/** More than a model is given to read at once. */
export const SUMMARY_CHARS = 1024;
/** More than the passages of a note can hold. */
const NOTE_CHARS = 16_000;

/** The text that stands for a lesson's meaning. */
export interface Gist {
  title: string;
  /** The title and the short fields. For most lessons that is all. */
  summary: string;
  /** The start of its long text, unless a correction has since put that in doubt. */
  note: string;
}

export function gistOf(pattern: Pattern): Gist {
  const { title, keywords, when, rootCause, general, errors, details, isReworded } = pattern;
  const fields = distinct([title, keywords.join(", "), when, rootCause, general, errors[0]]);
  const [note = ""] = isReworded ? [] : details;
  return {
    title,
    summary: fields.filter(Boolean).join("\n").slice(0, SUMMARY_CHARS),
    note: note.slice(0, NOTE_CHARS),
  };
}

/** Vectors are filed under their text, so a lesson that changes can never be found by old ones. */
export function gistKeyOf(pattern: Pattern): number {
  const { summary, note } = gistOf(pattern);
  return hashOf(summary + note);
}
