// Decides whether an output holds a known error: word for word, or as the same message about other names.

import { maxBy, sum } from "../../../model/collections.ts";
import {
  MATCH_SHARE,
  RESEMBLING_SHARE,
  SHORT_MESSAGE,
  TELLING_VERBATIM,
  VERBATIM_SHARE,
  weightNeededBefore,
} from "../../../model/thresholds.ts";
import type { Spot } from "./anchors.ts";
import type { KnownError } from "./known-errors.ts";
import { likeness, saysTheSame } from "./likeness.ts";
import type { Line } from "./lines.ts";
import type { Output } from "./output.ts";
import type { KnownLine } from "./signature.ts";
import { hasWhole, isSymptom } from "./vocabulary.ts";

/** The lines of one message stand within this many lines of each other. */
const NEARBY_LINES = 80;
/** A short message that more output follows than this was only said in passing. */
const CHARS_AFTER_SHORT = 4000;

interface LineMatch {
  line: KnownLine;
  spot: Spot;
  seen: Line;
  weight: number;
}

/** Lines of an output that stand together, and match lines of one known error. */
export interface Passage {
  matches: LineMatch[];
  /** The most telling of them. */
  main: LineMatch;
  /** The share of the error that was found, and how much that part tells. */
  share: number;
  weight: number;
}

interface Fit extends Passage {
  isVerbatim: boolean;
}

/** Every place at which the output shows this error. */
export function fitsOf(known: KnownError, output: Output): Fit[] {
  return [
    ...verbatimIn(output, known).map((passage) => ({ ...passage, isVerbatim: true })),
    ...renamedIn(output, known).map((passage) => ({ ...passage, isVerbatim: false })),
  ];
}

/** Every place at which the output says something like this error, whatever it is about. */
export function resemblancesOf(known: KnownError, output: Output): Passage[] {
  return passagesOf({ ...known, subjects: [] }, output, {
    lines: known.statement,
    leastShare: RESEMBLING_SHARE,
    weigh: ({ messageWeight }) => messageWeight,
    compare: (line, seen) => likenessFor(known, line, seen),
  }).filter(({ weight }) => weight >= SHORT_MESSAGE);
}

function verbatimIn(output: Output, known: KnownError): Passage[] {
  const passages = passagesOf(known, output, {
    lines: known.lines,
    leastShare: VERBATIM_SHARE,
    weigh: ({ weight }) => weight,
    compare: (line, seen) => Number(seen.wording.includes(line.wording)),
  });
  // "Index out of range" is the same failure only along with a line that says where.
  const isPlaced = ({ matches }: Passage): boolean =>
    matches.some(
      ({ line }) => line.names.length > 0 || (line.weight >= SHORT_MESSAGE && !isSymptom(line.text)),
    );
  return passages.filter(
    (passage) => passage.weight >= TELLING_VERBATIM && (!known.isBound || isPlaced(passage)),
  );
}

function renamedIn(output: Output, known: KnownError): Passage[] {
  if (known.isBound && known.subjects.length === 0) return [];
  const passages = passagesOf(known, output, {
    lines: known.statement,
    leastShare: MATCH_SHARE,
    weigh: ({ messageWeight }) => messageWeight,
    compare: (line, seen) => likenessFor(known, line, seen),
  });
  return passages.filter(({ weight, main }) => {
    const charsAfter = output.length - main.spot.start;
    return known.isShort ? charsAfter <= CHARS_AFTER_SHORT : weight >= weightNeededBefore(charsAfter);
  });
}

function likenessFor({ isShort, coversRule }: KnownError, line: KnownLine, seen: Line): number {
  if (isShort) return Number(saysTheSame(line, seen));
  if (line.message.length === 0) return Number(line.rule.join() === seen.rule.join());
  if (line.rule.length === 0 || seen.rule.length === 0) return likeness(line, seen);
  if (line.rule.join() !== seen.rule.join()) return 0;
  // The rule is half of what a diagnostic says, and enough if the lesson is about it.
  const ofRule = coversRule ? MATCH_SHARE : 0.5;
  return ofRule + (1 - ofRule) * likeness(line, seen);
}

interface Comparison {
  lines: readonly KnownLine[];
  leastShare: number;
  weigh(line: KnownLine): number;
  /** From 0 to 1. */
  compare(line: KnownLine, seen: Line): number;
}

/** The places in the output where enough of these lines stand together, and that have the lesson's subjects. */
function passagesOf(
  { anchors, subjects }: KnownError,
  output: Output,
  { lines, leastShare, weigh, compare }: Comparison,
): Passage[] {
  const total = sum(lines, weigh);
  const anchored = lines.filter((line) => anchors.get(line)?.some((anchor) => output.anchors.has(anchor)));
  if (total === 0 || sum(anchored, weigh) < total * leastShare) return [];

  const matchesOf = (line: KnownLine): LineMatch[] => {
    const own = subjects.filter((subject) => hasWhole(line.text.toLowerCase(), subject));
    return output.spotsOf(anchors.get(line) ?? []).flatMap((spot) => {
      const seen = output.lineAt(spot);
      if (!own.every((subject) => hasWhole(seen.text.toLowerCase(), subject))) return [];
      const weight = weigh(line) * compare(line, seen);
      return weight > 0 ? [{ line, spot, seen, weight }] : [];
    });
  };
  const matchesByLine = anchored.map(matchesOf);
  return matchesByLine.flat().flatMap((centre) => {
    const isNear = ({ spot }: LineMatch): boolean => Math.abs(spot.line - centre.spot.line) <= NEARBY_LINES;
    const matches = matchesByLine.flatMap((ofLine) =>
      ofLine.includes(centre) ? centre : (heaviestOf(ofLine.filter(isNear)) ?? []),
    );
    const weight = sum(matches, (match) => match.weight);
    if (weight < total * leastShare) return [];
    const text = matches.map(({ seen }) => seen.text.toLowerCase()).join("\n");
    if (!subjects.every((subject) => hasWhole(text, subject))) return [];
    return { matches, main: heaviestOf(matches) ?? centre, share: Math.min(1, weight / total), weight };
  });
}

function heaviestOf(matches: readonly LineMatch[]): LineMatch | undefined {
  return maxBy(matches, ({ weight }) => weight);
}
