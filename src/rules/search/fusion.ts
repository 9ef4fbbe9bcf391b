// One ranking from two: how near a lesson's meaning is, and how well its words match.

import type { Neighbours } from "../../model/meaning.ts";
import { isInLatin } from "../../model/text.ts";
import { ACROSS_SCRIPTS, chanceNearness, NEARLY_NEAR } from "../../model/thresholds.ts";
import { MOST_POINTERS } from "./request.ts";
import type { Match, Resemblance } from "./search.ts";

/** The model reads no further, so the rules look no further. Bytes measure a text alike in any script. */
const MOST_BYTES = 600;
/** A shorter text is judged as if it had this length. Few words often name a search's subject, and seldom a request's. */
const LEAST_BYTES = { pointer: 35, search: 12 };
/** Words add nothing to a lesson's nearness up to this sureness, and this many deviations for each one above it. */
const WORDS_HELP = { from: 0.6, by: 3 };
/** In the ranking, a perfect score of words counts as this many deviations. */
const WEIGHT_OF_WORDS = { pointer: 24, search: 40 };
/** Beside a clear winner, a lesson that only nearly passes needs this share of its rank. */
const SHARE_OF_BEST = 0.5;
/** A text is small talk if some small talk lies this many deviations nearer to it than any lesson. */
const SMALL_TALK_LEAD = 0.7;
/** The rank that is given as a score of one half. */
const MIDDLING_RANK = 10;

type Purpose = "pointer" | "search";

/** What is known of how near each document is to one text, in deviations above chance. */
export interface Nearness {
  /** The nearest of those that the reader sees. */
  nearest: ReadonlyMap<number, { nearness: number; title: string }>;
  /** No other is nearer than this, */
  rest: number;
  /** except perhaps those that have no vector yet. */
  unread: ReadonlySet<number>;
  lessons: number;
}

/** `documents` has the key of each one's gist. */
export function nearnessOf(
  neighbours: Neighbours,
  documents: readonly ({ gist: number; title: string } | undefined)[],
  sees: (document: number) => boolean,
): Nearness {
  const byKey = new Map(neighbours.nearest);
  const unreadKeys = new Set(neighbours.unread);
  const nearest = new Map<number, { nearness: number; title: string }>();
  const unread = new Set<number>();
  documents.forEach((card, document) => {
    if (!card) return;
    const nearness = byKey.get(card.gist);
    if (nearness !== undefined && sees(document)) nearest.set(document, { nearness, title: card.title });
    if (unreadKeys.has(card.gist)) unread.add(document);
  });
  return { nearest, unread, rest: neighbours.nearest.at(-1)?.[1] ?? 0, lessons: documents.length };
}

/** "Commit it" lies near a lesson about commits, and asks for none. */
export function meansSmallTalk({ nearest: [best], smallTalk }: Neighbours): boolean {
  return best !== undefined && smallTalk > best[1] + SMALL_TALK_LEAD;
}

/** Once one lesson passes, by its meaning, its words or both, those that nearly do come along. */
export function fusedPointers(text: string, byWords: readonly Resemblance[], nearness: Nearness): Match[] {
  const candidates = candidatesAmong("pointer", text, byWords, nearness);
  const reaches = ({ margin, words }: Candidate<Resemblance>, shortfall = 0): boolean =>
    margin + helpOfWords(words?.sureness ?? 0) >= -shortfall;
  if (!candidates.some((each) => reaches(each))) return [];
  const leastRank = SHARE_OF_BEST * (candidates[0]?.rank ?? 0);
  return candidates
    .filter((each) => reaches(each) || (reaches(each, NEARLY_NEAR.pointer) && each.rank >= leastRank))
    .slice(0, MOST_POINTERS)
    .map(matchOf);
}

/** All that the words found, and what is near without them. */
export function fusedSearch(text: string, byWords: readonly Match[], nearness: Nearness): Match[] {
  return candidatesAmong("search", text, byWords, nearness)
    .filter(({ words, margin }) => words !== undefined || margin >= -NEARLY_NEAR.search)
    .map(matchOf);
}

interface Candidate<Words> {
  document: number;
  words?: Words;
  rank: number;
  /** Its nearness, less what chance gives. */
  margin: number;
  isNear: boolean;
}

/** The best comes first. */
function candidatesAmong<Words extends Match>(
  purpose: Purpose,
  text: string,
  byWords: readonly Words[],
  nearness: Nearness,
): Candidate<Words>[] {
  const bytes = Math.min(Math.max(Buffer.byteLength(text), LEAST_BYTES[purpose]), MOST_BYTES);
  const chance = chanceNearness(bytes, nearness.lessons);
  const isLatin = isInLatin(text);
  const wordsOf = new Map(byWords.map((match) => [match.document, match]));
  // A lesson with no vector passes exactly when its words alone would.
  const assumedFor = (document: number): number =>
    nearness.unread.has(document) ? chance - helpOfWords(1) : nearness.rest;

  return [...new Set([...wordsOf.keys(), ...nearness.nearest.keys()])]
    .map((document) => {
      const words = wordsOf.get(document);
      const known = nearness.nearest.get(document);
      const near = known?.nearness ?? assumedFor(document);
      const isInOtherScript = known !== undefined && isInLatin(known.title) !== isLatin;
      const margin = near - chance + (isInOtherScript ? ACROSS_SCRIPTS : 0);
      const rank = Math.max(0, near) + WEIGHT_OF_WORDS[purpose] * (words?.score ?? 0);
      const isNear = known !== undefined && (margin >= -NEARLY_NEAR.search || !words);
      return { document, words, rank, margin, isNear };
    })
    .sort((a, b) => b.rank - a.rank);
}

function matchOf({ document, rank, isNear }: Candidate<Match>): Match {
  return { document, score: rank / (rank + MIDDLING_RANK), isNear };
}

function helpOfWords(sureness: number): number {
  return WORDS_HELP.by * Math.max(0, sureness - WORDS_HELP.from);
}
