// A known line is filed under a few of its words and pairs of neighbouring words. One pass over an output, which
// makes no strings, then finds the few lines of it that are worth a closer look.

import { distinct, maxBy } from "../../../model/collections.ts";
import type { Word } from "./lines.ts";
import { LONGEST_LINE } from "./lines.ts";
import type { KnownLine } from "./signature.ts";

const HASH_BITS = 0x3fffffff;
const FILTER_BITS = 0x3fffff;
/** Of the lines that hold one anchor, so many from the start and as many from the end are kept. */
const LINES_AT_EACH_END = 40;

/** Calls `visit` for each word, and for each pair of neighbours on one line. Letter case is ignored. */
function scan(
  text: string,
  visit: (anchor: number, line: number, lineStart: number, at: number) => void,
): void {
  let line = 0;
  let lineStart = 0;
  let previous = 0;
  let word = 0;
  const endWord = (at: number): void => {
    visit(word & HASH_BITS, line, lineStart, at);
    if (previous !== 0) visit(pairOf(previous, word), line, lineStart, at);
    previous = word;
    word = 0;
  };
  for (let at = 0; at <= text.length; at++) {
    const char = at < text.length ? text.charCodeAt(at) : 10;
    if (isInWord(char)) {
      word = (Math.imul(word, 0x01000193) + foldedCase(char)) | 0;
      continue;
    }
    if (word !== 0) endWord(at);
    // In Chinese and Japanese, each character is a word.
    if (char >= 0x3040 && char <= 0x9fff) {
      word = char;
      endWord(at);
    }
    if (char !== 10 && char !== 13) continue;
    line++;
    lineStart = at + 1;
    previous = 0;
  }
}

/** Letters, digits and the underscore, in alphabets up to Greek and Vietnamese, and in Korean. */
function isInWord(char: number): boolean {
  if (char >= 0xc0) return char < 0x2000 || (char >= 0xac00 && char <= 0xd7a3);
  return (
    (char >= 97 && char <= 122) || (char >= 65 && char <= 90) || (char >= 48 && char <= 57) || char === 95
  );
}

function foldedCase(char: number): number {
  return char < 0xc0 ? char | 32 : String.fromCharCode(char).toLowerCase().charCodeAt(0);
}

function pairOf(first: number, second: number): number {
  return (Math.imul(first, 0x9e3779b1) + (first >>> 15) + second) & HASH_BITS;
}

/** The anchor of one word, or of two neighbours. */
function anchorOf(...words: string[]): number {
  let last = 0;
  scan(words.join(" "), (anchor) => {
    last = anchor;
  });
  return last;
}

export function anchorsOf({ words, rule }: KnownLine, subjects: readonly string[]): number[] {
  const lasting = ({ text, kind }: Word): boolean => kind === "code" || !/\d/.test(text);
  const pairs = words.flatMap((second, index) => {
    const first = words[index - 1];
    return first && lasting(first) && lasting(second)
      ? [{ first, second, weight: first.weight + second.weight }]
      : [];
  });
  const ofMessage = pairs.filter(
    ({ first, second, weight }) => first.kind !== "name" && second.kind !== "name" && weight >= 1,
  );
  const ofNames = pairs.filter(({ first, second }) => first.kind === "name" || second.kind === "name");
  // Any one word may turn out to be a name, so the pairs come from both ends.
  const chosen = [
    ofMessage[0],
    ofMessage.at(-1),
    maxBy(ofMessage, ({ weight }) => weight),
    maxBy(ofNames, ({ first, second }) => first.text.length + second.text.length),
  ];
  const single = words.filter((word) => lasting(word) && (word.kind !== "name" || ofNames.length === 0));
  const alone = [
    ofMessage.length === 0 ? maxBy(single, ({ weight }) => weight) : undefined,
    ...words.filter(({ text }) => subjects.includes(text)).slice(0, 2),
  ];
  return distinct([
    ...distinct(chosen).map(({ first, second }) => anchorOf(first.text, second.text)),
    ...distinct(alone).map(({ text }) => anchorOf(text)),
    ...rule.slice(0, 1).map((name) => anchorOf(name)),
  ]);
}

/** Says quickly that most numbers are no anchor. */
export class AnchorFilter {
  readonly #bits = new Uint8Array((FILTER_BITS >>> 3) + 1);

  add(anchor: number): void {
    const slot = (anchor & FILTER_BITS) >>> 3;
    this.#bits[slot] = (this.#bits[slot] ?? 0) | (1 << (anchor & 7));
  }

  mayHave(anchor: number): boolean {
    return ((this.#bits[(anchor & FILTER_BITS) >>> 3] ?? 0) & (1 << (anchor & 7))) !== 0;
  }
}

/** A line of an output. A very long one is read in parts. */
export interface Spot {
  line: number;
  start: number;
}

export function findAnchors(output: string, filter: AnchorFilter): Map<number, Spot[]> {
  const found = new Map<number, Spot[]>();
  scan(output, (anchor, line, lineStart, at) => {
    if (!filter.mayHave(anchor)) return;
    const parts = Math.max(0, Math.floor((2 * (at - lineStart)) / LONGEST_LINE) - 1);
    const start = lineStart + (parts * LONGEST_LINE) / 2;
    const spots = found.get(anchor);
    if (!spots) found.set(anchor, [{ line, start }]);
    else if (spots.at(-1)?.start !== start && spots.push({ line, start }) > 3 * LINES_AT_EACH_END)
      spots.splice(LINES_AT_EACH_END, LINES_AT_EACH_END);
  });
  return found;
}
