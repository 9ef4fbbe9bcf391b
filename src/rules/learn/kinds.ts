// Whether two lessons are wordings of one.

import { LIKELY_TWINS, ONE_KIND } from "../../model/thresholds.ts";
import { messageIn } from "../search/failures/signature.ts";
import { jaccard, termsOf } from "../search/terms.ts";
import type { Pattern } from "../wiki/fold.ts";

export interface Wording {
  words: Set<string>;
  titleWords: Set<string>;
  /** The words of its title that its cause or method repeats. */
  subject: string[];
  error?: string;
}

/** The first lesson of each kind, until there are enough. A chain of wordings is one kind. */
export function oneOfEachKind(patterns: Iterable<Pattern>, enough: number): Pattern[] {
  let kinds: { first: Pattern; wordings: Wording[] }[] = [];
  for (const pattern of patterns) {
    const wording = wordingOf(pattern);
    const [own, ...joined] = kinds.filter(({ wordings }) =>
      wordings.some((other) => areOneKind(wording, other)),
    );
    if (own) own.wordings.push(wording, ...joined.flatMap(({ wordings }) => wordings));
    else kinds.push({ first: pattern, wordings: [wording] });
    kinds = kinds.filter((kind) => !joined.includes(kind));
    if (kinds.length >= enough) break;
  }
  return kinds.map(({ first }) => first);
}

export function wordingOf({ title, rootCause, general, errors: [error] }: Pattern): Wording {
  const titleWords = new Set(termsOf(title));
  const bodyWords = termsOf([rootCause, general].join("\n"));
  return {
    words: new Set([...titleWords, ...bodyWords]),
    titleWords,
    subject: bodyWords.filter((word) => titleWords.has(word)),
    error: error === undefined ? undefined : messageIn(error),
  };
}

/** Two problems may well share a remedy, so a title must have something in common with the other lesson too. */
export function areOneKind(a: Wording, b: Wording): boolean {
  const shared = jaccard(a.words, b.words);
  if (a.error !== undefined && a.error === b.error) return shared >= ONE_KIND / 2;
  if (differOnlyInSubject(a, b)) return false;
  return shared >= ONE_KIND && jaccard(a.titleWords, b.words) + jaccard(b.titleWords, a.words) > 0;
}

/** One sentence may be written about many things: "Pin the Node version", "Pin the Ruby version". */
function differOnlyInSubject(a: Wording, b: Wording): boolean {
  const ownOfA = a.subject.filter((word) => !b.words.has(word));
  const ownOfB = b.subject.filter((word) => !a.words.has(word));
  if (ownOfA.length === 0 || ownOfB.length === 0) return false;
  const restOfA = new Set([...a.words].filter((word) => !ownOfA.includes(word)));
  const restOfB = new Set([...b.words].filter((word) => !ownOfB.includes(word)));
  return jaccard(restOfA, restOfB) >= LIKELY_TWINS;
}
