// Quotes the start of a section in whole sentences, list items and code blocks. It adds no word of its own.

import { LIMITS } from "../../model/limits.ts";
import type { Block } from "./outline.ts";
import { withoutMarker } from "./outline.ts";

/** Past this, no further block is begun. */
const ENOUGH_CHARS = 170;
const MOST_CHARS = 620;
const SENTENCE_END =
  /(?<=[.!?]["')*]{0,3})(?<!\b(?:e\.g|i\.e|vs|etc|cf|No)\.)\s+(?=[^\p{Ll}])|(?<=[。！？])/gu;

export function sentencesOf(paragraph: string): string[] {
  const sentences: string[] = [];
  let pending = "";
  for (const part of paragraph.replace(/\s*\n\s*/g, " ").split(SENTENCE_END)) {
    pending = pending ? `${pending} ${part}` : part;
    // A full stop inside code or bold text ends nothing.
    const isOpen =
      pending.length < MOST_CHARS && ["`", "**"].some((mark) => pending.split(mark).length % 2 === 0);
    if (isOpen) continue;
    sentences.push(pending.trim());
    pending = "";
  }
  return [...sentences, pending.trim()].filter(Boolean);
}

export function introduces(text: string): boolean {
  return /[:：]\**$/.test(text.slice(-4));
}

/** Undefined if the section has nothing that can stand by itself. */
export function excerptOf(blocks: readonly Block[]): string | undefined {
  const taken: string[] = [];
  let size = 0;
  for (const [index, block] of blocks.entries()) {
    const isAwaited = introduces(taken.at(-1) ?? "");
    const isNewSubject = block.type === "heading" && size > 0 && !isAwaited;
    if (isNewSubject || (size >= ENOUGH_CHARS && !isAwaited)) break;
    const quoted = quote(
      block,
      MOST_CHARS - (isAwaited ? Math.min(size, ENOUGH_CHARS) : size),
      size === 0 || isAwaited,
    );
    if (quoted === undefined) {
      dropLeadIn(taken);
      if (taken.length > 0) break;
      size = 0;
      continue;
    }
    const previous = blocks[index - 1];
    const followsLabel = previous?.type === "heading" && previous.inline !== undefined;
    if (isAwaited && followsLabel) taken.push(`${taken.pop()} ${quoted}`);
    // A list reads as a part of the line that introduces it.
    else if (isAwaited && block.type === "list" && /^(-|1\.) /.test(quoted))
      taken.push(`${taken.pop()}\n${quoted}`);
    else taken.push(quoted);
    if (block.type !== "heading") size += quoted.length;
  }
  dropLeadIn(taken);
  const excerpt = taken.join("\n\n");
  return excerpt !== "" && excerpt.length <= LIMITS.fieldChars ? excerpt : undefined;
}

function quote(block: Block, room: number, isNeeded: boolean): string | undefined {
  switch (block.type) {
    case "heading":
      return block.inline ?? `**${block.text.replace(/^\d+[.)] +|\*\*|[:.]$/g, "")}:**`;
    case "paragraph":
      return asManyAsFit(sentencesOf(block.text), " ", room, isNeeded);
    case "list":
      return asManyAsFit(
        block.items.map((item) => shortened(item, room)),
        "\n",
        room,
        isNeeded,
      );
    case "table":
    case "code":
      return block.text.length <= room ? block.text : undefined;
  }
}

function asManyAsFit(
  units: readonly string[],
  joiner: string,
  room: number,
  isNeeded: boolean,
): string | undefined {
  const kept: string[] = [];
  let left = room;
  for (const unit of units) {
    left -= unit.length + joiner.length;
    if (left < 0 && (kept.length > 0 || !isNeeded)) break;
    kept.push(unit);
  }
  // What a last sentence introduces has been left out.
  if (kept.length < units.length && kept.length > 1 && introduces(kept.at(-1) ?? "")) kept.pop();
  return kept.join(joiner) || undefined;
}

/** A long item gives its first sentences. */
function shortened(item: string, room: number): string {
  if (item.length <= room) return item;
  const [marker = "- "] = /^\s*\S+\s+/.exec(item) ?? [];
  const [opening = ""] = withoutMarker(item).split(/\n\s*(?:\n|[-*] |```)/, 1);
  return marker + (asManyAsFit(sentencesOf(opening), " ", room / 2, true) ?? opening);
}

/** "Do this:" means nothing without what it points to. */
function dropLeadIn(taken: string[]): void {
  for (let last = taken.at(-1); last !== undefined && introduces(last); last = taken.at(-1)) {
    taken.pop();
    const before = sentencesOf(last).slice(0, -1).join(" ");
    if (before) taken.push(before);
  }
}
