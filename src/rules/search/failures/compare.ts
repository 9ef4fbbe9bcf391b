// Decides whether an output holds a known error: word for word, or as the same message about other names.

import { groupBy, maxBy, sum } from "../../../model/collections.ts";
import {
  MATCH_SHARE,
  TELLING_VERBATIM,
  VERBATIM_SHARE,
  weightNeededBefore,
} from "../../../model/thresholds.ts";
import type { Spot } from "./anchors.ts";
import { type AnchorFilter, findAnchors } from "./anchors.ts";
import type { Line, Word } from "./lines.ts";
import { LONGEST_LINE, parseLine, withoutColours } from "./lines.ts";
import type { KnownLine, Signature } from "./signature.ts";
import { hasWhole } from "./subjects.ts";
import { isOrdinary } from "./vocabulary.ts";

/** The lines of one message stand within this many lines of each other. */
const NEARBY_LINES = 80;
const SPOTS_PER_LINE = 24;
/** What a word that the known message lacks costs, of its weight. */
const EXTRA_WORD = 0.5;

export interface KnownError extends Signature {
  subjects: string[];
  anchors: Map<KnownLine, number[]>;
}

export interface Fit {
  isVerbatim: boolean;
  /** The share of the error that was found, and how much that part tells. */
  share: number;
  weight: number;
  /** The most telling line that matched. */
  line: string;
  /** How much of the output comes after it. */
  charsAfter: number;
}

/** An output, whose lines are parsed only when they are compared. */
export class Output {
  readonly anchors: Map<number, Spot[]>;
  readonly #text: string;
  readonly #parsed = new Map<number, Line>();

  constructor(text: string, filter: AnchorFilter) {
    this.#text = withoutColours(text);
    this.anchors = findAnchors(this.#text, filter);
  }

  get length(): number {
    return this.#text.length;
  }

  lineAt({ start }: Spot): Line {
    const line =
      this.#parsed.get(start) ??
      parseLine(/.*/.exec(this.#text.slice(start, start + 1.5 * LONGEST_LINE))?.[0] ?? "");
    this.#parsed.set(start, line);
    return line;
  }

  /** The lines with most of these anchors. Of equals the last come first, since a failure ends a log. */
  spotsOf(anchors: readonly number[]): Spot[] {
    const holders = groupBy(
      anchors.flatMap((anchor) => this.anchors.get(anchor) ?? []),
      ({ start }) => start,
    );
    return [...holders.values()]
      .sort((a, b) => b.length - a.length || b[0].start - a[0].start)
      .slice(0, SPOTS_PER_LINE)
      .map(([spot]) => spot);
  }
}

export function fitOf(known: KnownError, output: Output): Fit | undefined {
  const verbatim = bestPassage(
    known,
    known.lines,
    output,
    ({ weight }) => weight,
    (line, seen) => Number(seen.wording.includes(line.wording)),
  );
  if (verbatim && verbatim.share >= VERBATIM_SHARE && verbatim.weight >= TELLING_VERBATIM)
    return { ...verbatim, isVerbatim: true };

  const renamed = bestPassage(known, known.statement, output, ({ messageWeight }) => messageWeight, likeness);
  return renamed && renamed.share >= MATCH_SHARE && renamed.weight >= weightNeededBefore(renamed.charsAfter)
    ? { ...renamed, isVerbatim: false }
    : undefined;
}

/** The place in the output where most of these lines stand together, and that has the lesson's subjects. */
function bestPassage(
  { anchors, subjects }: KnownError,
  lines: readonly KnownLine[],
  output: Output,
  weigh: (line: KnownLine) => number,
  compare: (line: KnownLine, seen: Line) => number,
): Omit<Fit, "isVerbatim"> | undefined {
  const total = sum(lines, weigh);
  const anchored = lines.filter((line) => anchors.get(line)?.some((anchor) => output.anchors.has(anchor)));
  if (total === 0 || sum(anchored, weigh) < total * Math.min(MATCH_SHARE, VERBATIM_SHARE)) return undefined;

  const matchesOf = (line: KnownLine): { spot: Spot; weight: number; text: string }[] => {
    const own = subjects.filter((subject) => hasWhole(line.text.toLowerCase(), subject));
    return output.spotsOf(anchors.get(line) ?? []).flatMap((spot) => {
      const seen = output.lineAt(spot);
      const weight = weigh(line) * compare(line, seen);
      return weight > 0 && own.every((subject) => hasWhole(seen.text.toLowerCase(), subject))
        ? [{ spot, weight, text: seen.text }]
        : [];
    });
  };
  const matches = anchored.map(matchesOf);
  const passages = matches.flat().map((centre) => {
    const isNear = ({ spot }: typeof centre): boolean =>
      Math.abs(spot.line - centre.spot.line) <= NEARBY_LINES;
    return matches.flatMap((ofLine) => maxBy(ofLine.filter(isNear), ({ weight }) => weight) ?? []);
  });
  const best = maxBy(passages, (passage) => sum(passage, ({ weight }) => weight)) ?? [];
  const heaviest = maxBy(best, ({ weight }) => weight);
  const text = best.map((match) => match.text.toLowerCase()).join("\n");
  if (heaviest === undefined || !subjects.every((subject) => hasWhole(text, subject))) return undefined;
  const weight = sum(best, (match) => match.weight);
  return {
    share: Math.min(1, weight / total),
    weight,
    line: heaviest.text.trim(),
    charsAfter: output.length - heaviest.spot.start,
  };
}

/** How much of a known message a line repeats, in order, from 0 to 1. */
function likeness({ message }: KnownLine, { words }: Line): number {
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
