// The cut-offs at which two texts count as being about the same thing. Shares and scores run from 0 to 1.

/** The share of a known error's message that an output must repeat, if the names differ. */
export const MATCH_SHARE = 0.75;
/** The share of it at which the output resembles the error, so that its lesson is worth a pointer. */
export const RESEMBLING_SHARE = 0.5;
/** The share of a known error's lines that an output must repeat word for word. */
export const VERBATIM_SHARE = 0.8;
/** The search score at which an error in an unknown wording is worth a pointer. */
export const ERROR_WORDS_SCORE = 0.2;
/** A message that tells less than this is filler, such as "the command failed". */
export const SHORT_MESSAGE = 1;
/** How much an error must tell, in telling words: without its names, and with them. */
export const TELLING_MESSAGE = 2;
export const TELLING_VERBATIM = 2;

/** A failure ends its log. The more output follows a short message, the likelier it was only said in passing. */
export function weightNeededBefore(charsAfter: number): number {
  return 1.5 + 0.25 * Math.max(0, Math.log2(charsAfter / 4000));
}

/**
 * The support that one unrelated request in ten finds by chance. It grows slowly with the request's words, and with
 * the number of lessons, which matters most to a short request: there, one lucky lesson is enough.
 */
export function chanceSupport(words: number, lessons: number): number {
  return 0.0135 * (2 + Math.log(1 + words)) + (0.0027 * Math.log(lessons) ** 2) / Math.sqrt(words);
}

/** The share of that support which further pointers need, and the share of the best one's score. */
export const COMPANION_SHARE = 0.4;

/**
 * The nearness in meaning at which a lesson needs no word in common, in standard deviations above the cosine of two
 * unrelated texts. A longer text lies nearer to everything.
 */
export function chanceNearness(bytes: number, lessons: number): number {
  return 0.2 + 0.45 * Math.log(bytes) + luckAmong(lessons);
}

/** By how much the nearest of so many lessons, or passages, is nearer than a single one, through luck alone. */
export function luckAmong(texts: number): number {
  return 0.17 * Math.log(texts);
}

/** A lesson in another script needs this much less, since no word can speak for it. */
export const ACROSS_SCRIPTS = 0.25;
/** How far short of that a search result may fall, and a pointer that comes with a surer one. */
export const NEARLY_NEAR = { search: 0.75, pointer: 1.5 };
/** The nearness at which a lesson in another script is taken for a translation. */
export const SAME_MEANING = 5;

/** The share of wording at which two lessons are of one kind, so that a briefing shows only one. */
export const ONE_KIND = 0.3;
/** A search score at which a new lesson's writer is shown an older one. */
export const SIMILAR_SCORE = 0.3;
/** The share of wording at which two patterns are offered for merging. */
export const LIKELY_TWINS = 0.5;
/** The share of the shorter one's words at which two methods say the same, and at which they at least agree. */
export const SAME_METHOD = 0.4;
export const RELATED_METHOD = 0.25;

/** Two lessons about one error need this much less wording in common. */
export const SAME_ERROR_BONUS = 0.3;
/** The share of wording at which a draft becomes a change to an existing skill. */
export const TWIN_SKILLS = 0.6;
/** The share of wording at which the reviewer is asked to consolidate skills. */
export const OVERLAPPING_SKILLS = 0.25;

/** The share of wording at which a changed rule of an imported file is an edit of an earlier one. */
export const EDITED_RULE = 0.4;
