// How much of a known message a line of output repeats, when the names in it differ.

import { distinct, sum } from "../../../model/collections.ts";
import type { Line, Word } from "./lines.ts";
import type { KnownLine } from "./signature.ts";
import { GENERIC_WEIGHT, isOrdinary } from "./vocabulary.ts";

/** What a word that the known message lacks costs, of its weight. */
const EXTRA_WORD = 0.5;

/** Whether two lines say the same and no more, names and filler aside. */
export function saysTheSame(known: Line, seen: Line): boolean {
  return gistOf(known) === gistOf(seen);
}

function gistOf({ words }: Line): string {
  const telling = words.filter(({ kind, weight }) => kind !== "name" && weight > GENERIC_WEIGHT);
  return distinct(telling.map(({ text }) => text))
    .sort()
    .join(" ");
}

/** How much of a known message a line repeats, in order, from 0 to 1. */
export function likeness({ message }: KnownLine, { words }: Line): number {
  const pairs = align(message, words);
  if (pairs.length === 0) return 0;
  let lost = 0;
  let renamed = 0;
  let lastKnown = -1;
  let lastSeen = -1;
  for (const [knownAt, seenAt] of [...pairs, [message.length, words.length] as const]) {
    const missing = message.slice(lastKnown + 1, knownAt);
    const between = words.slice(lastSeen + 1, seenAt);
    const isInside = lastKnown >= 0 && knownAt < message.length;
    // Before and after the message a line may say anything, except in the very place of a missing word.
    const atEdge =
      lastKnown < 0
        ? between.slice(Math.max(0, between.length - missing.length))
        : between.slice(0, missing.length);
    const instead = isInside ? between : atEdge;
    if (contradicts(missing, instead)) return 0;
    const extra = instead.filter(({ kind }) => kind !== "name");
    if (instead.length > 0 && missing.length > 0 && missing.every(mayBeName))
      renamed += sum(missing, ({ weight }) => weight);
    else lost += sum(missing, ({ weight }) => weight) + EXTRA_WORD * sum(extra, ({ weight }) => weight);
    lastKnown = knownAt;
    lastSeen = seenAt;
  }
  // A name that no rule caught costs half, so that a line which is mostly such words is no match.
  return Math.max(0, 1 - (lost + renamed / 2) / sum(message, ({ weight }) => weight));
}

function mayBeName({ text, kind }: Word): boolean {
  return kind === "word" && !isOrdinary(text);
}

/** "No such table" is not "no such column", and TS2322 is not TS2345. */
function contradicts(missing: readonly Word[], instead: readonly Word[]): boolean {
  const isFixed = (word: Word): boolean => word.kind !== "name" && word.weight > 0.5 && !mayBeName(word);
  return missing.some(isFixed) && instead.some(isFixed);
}

/** The positions of the heaviest common subsequence. */
function align(known: readonly Word[], seen: readonly Word[]): [known: number, seen: number][] {
  const width = seen.length + 1;
  const best = new Float64Array((known.length + 1) * width);
  const at = (row: number, column: number): number => best[row * width + column] ?? 0;
  const gain = (row: number, column: number): number => {
    const word = known[row];
    const other = seen[column];
    // A word inside a name counts for less, so the message's own word is paired first.
    return word && word.text === other?.text ? word.weight * (other.kind === "name" ? 0.5 : 1) : 0;
  };
  for (let row = known.length - 1; row >= 0; row--)
    for (let column = seen.length - 1; column >= 0; column--)
      best[row * width + column] = Math.max(
        at(row + 1, column),
        at(row, column + 1),
        gain(row, column) + at(row + 1, column + 1),
      );

  const pairs: [number, number][] = [];
  for (let row = 0, column = 0; row < known.length && column < seen.length; ) {
    // Going past a word of the line first keeps the pairs close together.
    if (at(row, column) === at(row, column + 1) && pairs.length === 0) column++;
    else if (gain(row, column) > 0 && at(row, column) === gain(row, column) + at(row + 1, column + 1))
      pairs.push([row++, column++]);
    else if (at(row, column) === at(row + 1, column)) row++;
    else column++;
  }
  return pairs;
}
