// Which lessons a request is likely about. A wrong pointer costs one line, so this is more generous than recall.

import { groupBy } from "../../model/collections.ts";
import type { Neighbours } from "../../model/meaning.ts";
import { COMPANION_SHARE } from "../../model/thresholds.ts";
import type { Resemblance } from "./search.ts";
import { isPair, termsOf } from "./terms.ts";

export const MOST_POINTERS = 5;
export const SHORTLIST = 25;
const REQUEST_CHARS = 4000;
/** A folder that all the files share must not drown the words. */
const REPEATS_IN_PATHS = 3;

/** Any request has these words. In a small wiki, their rarity cannot show that. */
const EVERYDAY = new Set(
  termsOf(`about after again ahead all alright also am any anything awesome back because before better both bye can carry cool continue
  could did doing don done each else even exactly excellent explain fine first get give go going good got great hello here hey hi hmm
  instead just keep know later let like ll look lot make may maybe mean might mind more morning much must need never next nice no nope
  not nothing now oh ok okay once one only other out over perfect please proceed quite rather re ready really right s said same say second see seem
  sense should show simply some something sorry sound still stop such sure t tell than thank them they thing think those
  through too try understand up us use ve very wait want way well where who wonderful work would wrong yeah yep yes yet change`),
);

/** The same in Chinese. They are cut out of the text, since its terms are pairs of characters that straddle them. */
const EVERYDAY_CHINESE =
  /没问题|看起来|为什么|另一个|继续|谢谢|可以|明白|知道|辛苦|一次|一下|不错|这样|刚才|什么|怎么|解释|明天|往下|[的了吧吗呢啊嗯请你我是不对好很再就先能试说做改停]/g;

/** These say that there is work to do, and not what it is about. */
const KINDS_OF_WORK = new Set(
  termsOf("add chore create feat fix implement improve new refactor remove support update"),
);

export interface UserRequest {
  text: string;
  /** From the project's root. */
  files: readonly string[];
  /** The paths that those files had before they were renamed. */
  formerFiles?: readonly string[];
  /** What lies near its text, where search by meaning is on. */
  neighbours?: Neighbours;
}

function saysNothing(telling: readonly string[]): boolean {
  return new Set(telling).size < 2 && telling.every((term) => term.length < 8);
}

function tellingTermsOf(text: string): string[] {
  const hasChineseSubject = termsOf(text.replace(EVERYDAY_CHINESE, " ")).some(
    (term) => isPair(term) && term.length > 1,
  );
  return termsOf(text).filter((term) => !EVERYDAY.has(term) && (hasChineseSubject || !isPair(term)));
}

/** It names neither a subject nor a file. */
export function isSmallTalk(text: string): boolean {
  if (text.length > REQUEST_CHARS || /\w[./]\w/.test(text)) return false;
  return saysNothing(tellingTermsOf(text));
}

/** Empty for small talk. */
export function termsOfRequest({ text, files }: UserRequest): string[] {
  const telling = tellingTermsOf(text.slice(0, REQUEST_CHARS));
  if (saysNothing(telling)) return [];
  const inPaths = groupBy(termsOf(files.join("\n")), (term) => term);
  return [
    ...telling.filter((term) => !KINDS_OF_WORK.has(term)),
    ...[...inPaths.values()].flatMap((repeats) => repeats.slice(0, REPEATS_IN_PATHS)),
  ];
}

/** Once one lesson fits better than chance would have it, those that nearly do come along. The best comes first. */
export function likelyAmong(resemblances: readonly Resemblance[]): Resemblance[] {
  if (!resemblances.some(({ sureness }) => sureness >= 1)) return [];
  const leastScore = COMPANION_SHARE * (resemblances[0]?.score ?? 0);
  return resemblances
    .filter(({ sureness, score }) => sureness >= 1 || (sureness >= COMPANION_SHARE && score >= leastScore))
    .slice(0, MOST_POINTERS);
}
