import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { Pattern } from "../wiki/fold.ts";

/** More than a model is given to read. */
export const GIST_CHARS = 1024;
const FRONT_MATTER_AND_HEADING = /^(---\n[\s\S]*?\n---\n)?(\s*# .*\n)?/;

/** The text that stands for a lesson's meaning. A long note opens with its problem; a short lesson fits whole. */
export function gistOf({
  title,
  details: [note],
  keywords,
  when,
  rootCause,
  general,
  errors,
  isReworded,
}: Pattern): string {
  const parts =
    note && !isReworded
      ? [note.replace(FRONT_MATTER_AND_HEADING, "")]
      : [keywords.join(", "), when, rootCause, general, errors[0]];
  return distinct([title, ...parts])
    .filter(Boolean)
    .join("\n")
    .slice(0, GIST_CHARS);
}

/** A vector is filed under its text, so a lesson that changes can never be found by an old one. */
export function gistKeyOf(pattern: Pattern): number {
  return hashOf(gistOf(pattern));
}
