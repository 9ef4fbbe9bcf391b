// One vector cannot hold all that a long note says, and the model reads only a few sentences at once.

import { Lexer } from "marked";
import type { Gist } from "./gist.ts";

/** About as much as the model reads. Bytes measure that alike in any script. */
const PASSAGE_BYTES = 560;
/** Each takes as long to index as a whole short lesson. */
const MOST_PASSAGES = 10;
const FRONT_MATTER = /^---\r?\n[\s\S]*?\n---\r?\n/;
const PROSE = new Set(["heading", "paragraph", "list", "blockquote"]);

const sentences = new Intl.Segmenter("en", { granularity: "sentence" });

/** Each gets a vector: the summary, and then the note's prose, piece by piece under its title. */
export function passagesOf({ title, summary, note }: Gist): string[] {
  const pieces: string[] = [];
  for (const { segment: sentence } of sentences.segment(proseOf(note))) {
    const last = pieces.at(-1);
    if (last && Buffer.byteLength(last + sentence) <= PASSAGE_BYTES) pieces.splice(-1, 1, last + sentence);
    else pieces.push(`${title}\n${sentence}`);
  }
  return [summary, ...pieces].slice(0, MOST_PASSAGES);
}

/** Code and tables are left to words. The first heading repeats the title. */
function proseOf(note: string): string {
  try {
    return Lexer.lex(note.replace(FRONT_MATTER, ""))
      .filter((block) => PROSE.has(block.type) && !block.raw.startsWith("# "))
      .map((block) => block.raw.trim())
      .join("\n");
  } catch {
    // It is nested too deep to parse. One teammate's note must not stop everyone's index.
    return note;
  }
}
