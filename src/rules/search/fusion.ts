// One ranking from two: how near a lesson's meaning is, and how well its words match.

import type { Neighbours } from "../../model/meaning.ts";
import { COMPANION_SHARE, chanceNearness, NEARLY_NEAR } from "../../model/thresholds.ts";
import { MOST_POINTERS } from "./request.ts";
import type { Match, Resemblance } from "./search.ts";

/** The model reads no further, so the rules look no further. Bytes measure a text alike in any script. */
const TEXT_BYTES = { least: 40, most: 600 };
/** Words add nothing to a lesson's nearness up to this sureness, and this many deviations for each one above it. */
const WORDS_HELP = { from: 0.6, by: 4 };
/** The rank that is given as a score of one half. */
const MIDDLING_RANK = 10;

/** What is known of how near each document is to one text, in deviations above chance. */
export interface Nearness {
  /** The nearest of those that the reader sees. */
  nearest: ReadonlyMap<number, number>;
  /** No other is nearer than this, */
  rest: number;
  /** except perhaps those that have no vector yet. */
  unread: ReadonlySet<number>;
  lessons: number;
}

/** `keys` has the key of each document's gist. */
export function nearnessOf(
  neighbours: Neighbours,
  keys: readonly (number | undefined)[],
  sees: (document: number) => boolean,
): Nearness {
  const byKey = new Map(neighbours.nearest);
  const unreadKeys = new Set(neighbours.unread);
  const nearest = new Map<number, number>();
  const unread = new Set<number>();
  keys.forEach((key, document) => {
    if (key === undefined) return;
    const nearness = byKey.get(key);
    if (nearness !== undefined && sees(document)) nearest.set(document, nearness);
    if (unreadKeys.has(key)) unread.add(document);
  });
  return { nearest, unread, rest: neighbours.nearest.at(-1)?.[1] ?? 0, lessons: keys.length };
}

/** Once one lesson passes, by its meaning, its words or both, those that nearly do come along. */
export function fusedPointers(text: string, byWords: readonly Resemblance[], nearness: Nearness): Match[] {
  const candidates = candidatesAmong(text, byWords, nearness).map(({ words, margin, match }) => {
    const sureness = words?.sureness ?? 0;
    return { match, sureness, margin: margin + helpOfWords(sureness) };
  });
  if (!candidates.some(({ margin }) => margin >= 0)) return [];
  return candidates
    .filter(({ margin, sureness }) => margin >= -NEARLY_NEAR.pointer || sureness >= COMPANION_SHARE)
    .slice(0, MOST_POINTERS)
    .map(({ match }) => match);
}

/** All that the words found, and what is near without them. */
export function fusedSearch(text: string, byWords: readonly Match[], nearness: Nearness): Match[] {
  return candidatesAmong(text, byWords, nearness)
    .filter(({ words, margin }) => words !== undefined || margin >= -NEARLY_NEAR.search)
    .map(({ match }) => match);
}

interface Candidate<Words> {
  match: Match;
  words?: Words;
  /** Its nearness, less what chance gives. */
  margin: number;
}

/** The best comes first. */
function candidatesAmong<Words extends Match>(
  text: string,
  byWords: readonly Words[],
  nearness: Nearness,
): Candidate<Words>[] {
  const bytes = Math.min(Math.max(Buffer.byteLength(text), TEXT_BYTES.least), TEXT_BYTES.most);
  const chance = chanceNearness(bytes, nearness.lessons);
  // The longer a text, the more its own words tell, and the less one vector can hold of it.
  const weightOfWords = 3 * Math.sqrt(bytes);
  const wordsOf = new Map(byWords.map((match) => [match.document, match]));
  // A lesson with no vector passes exactly when its words alone would.
  const assumedFor = (document: number): number =>
    nearness.unread.has(document) ? chance - helpOfWords(1) : nearness.rest;

  return [...new Set([...wordsOf.keys(), ...nearness.nearest.keys()])]
    .map((document) => {
      const words = wordsOf.get(document);
      const known = nearness.nearest.get(document);
      const near = known ?? assumedFor(document);
      const rank = Math.max(0, near) + weightOfWords * (words?.score ?? 0);
      const isNear = known !== undefined && (near >= chance - NEARLY_NEAR.search || !words);
      return {
        words,
        margin: near - chance,
        match: { document, score: rank / (rank + MIDDLING_RANK), isNear },
      };
    })
    .sort((a, b) => b.match.score - a.match.score);
}

function helpOfWords(sureness: number): number {
  return WORDS_HELP.by * Math.max(0, sureness - WORDS_HELP.from);
}
