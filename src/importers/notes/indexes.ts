import { posix } from "node:path";
import { readFrontMatter } from "./front-matter.ts";

const LINK_TO_NOTE = /\]\((?!\w+:)[^)\s]+\)|\[\[[^\]]+\]\]/;
const INDEX_NAME = /(^|[-_ .])(index|toc|contents)$|^(memory|summary)$/i;

/** Why a file is no note, if it only leads to others. */
export function whyNoNote(path: string, text: string): string | undefined {
  const stem = posix.basename(path).replace(/\.\w+$/, "");
  if (/^readme(\.[\w-]+)?$/i.test(stem)) return "is a README, not a note";
  const lines = readFrontMatter(text)
    .body.split("\n")
    .filter((line) => /\p{L}/u.test(line) && !line.startsWith("#"));
  const isNamedIndex = INDEX_NAME.test(stem);
  const entries = lines.filter(
    (line) =>
      /^\s*([-*|]|\d+\.)/.test(line) &&
      (LINK_TO_NOTE.test(line) || (isNamedIndex && /^\||\.md\b/.test(line))),
  );
  // A short note may well end in a long list of related ones, so an index under another name may have no prose at all.
  const isIndex = isNamedIndex
    ? entries.length * 2 >= lines.length
    : entries.length >= 3 && entries.length === lines.length;
  return isIndex && entries.length > 0 ? "is an index of other notes" : undefined;
}
