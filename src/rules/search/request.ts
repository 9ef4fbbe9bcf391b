// Which lessons a request is likely about. A wrong pointer costs one line, so this is more generous than recall.

import { COMPANION_SHARE, STRONG_SCORE, supportNeededAmong } from "../../model/thresholds.ts";
import type { Resemblance } from "./search.ts";
import { termsOf } from "./terms.ts";

export const MOST_POINTERS = 5;
export const SHORTLIST = 25;
const BY_COSINE = 4;
const REQUEST_CHARS = 4000;
const FEW_LESSONS = 50;
const LONG_REQUEST = 20;

/** Any request has these words. In a small wiki, their rarity cannot show that. */
const EVERYDAY = new Set(
  termsOf(`about after again ahead all alright also am any anything awesome back because before better both bye can carry cool continue
  could did doing don done each else even exactly excellent explain fine first get give go going good got great hello here hey hi hmm
  instead just keep know later let like ll look lot make may maybe mean might mind more morning much must need never next nice no nope
  not nothing now oh ok okay once one only other over perfect please proceed quite rather re ready really right s said same say second see seem
  sense should show simply some something sorry sound still stop such sure t tell than thank them they thing think those
  through too try understand up us use ve very wait want way well where who wonderful work would wrong yeah yep yes yet change
  好的 继续 谢谢 可以 以了 你好 明白 白了 没问 问题 再试 试一 一次 不对 对的 是的 不错 辛苦 苦了 知道 道了 一下`),
);

export interface UserRequest {
  text: string;
  /** From the project's root. */
  files: readonly string[];
  /** The paths that those files had before they were renamed. */
  formerFiles?: readonly string[];
}

function saysNothing(telling: readonly string[]): boolean {
  return new Set(telling).size < 2 && telling.every((term) => term.length < 8);
}

/** It names neither a subject nor a file. */
export function isSmallTalk(text: string): boolean {
  if (text.length > REQUEST_CHARS || /\w[./]\w/.test(text)) return false;
  return saysNothing(termsOf(text).filter((term) => !EVERYDAY.has(term)));
}

/** Empty for small talk. */
export function termsOfRequest({ text, files }: UserRequest, lessons: number): string[] {
  const terms = termsOf(text.slice(0, REQUEST_CHARS));
  const telling = terms.filter((term) => !EVERYDAY.has(term));
  if (saysNothing(telling)) return [];
  // In a long request to a wiki of some size, rarity weighs the everyday words well enough.
  const keepsAll = lessons >= FEW_LESSONS && terms.length >= LONG_REQUEST;
  return [...(keepsAll ? terms : telling), ...termsOf(files.join("\n"))];
}

/** Once one lesson clearly fits, those that nearly do come along. */
export function likelyAmong(resemblances: readonly Resemblance[], lessons: number): Resemblance[] {
  const needed = supportNeededAmong(lessons);
  const fits =
    (share: number) =>
    ({ score, support }: Resemblance): boolean =>
      support >= needed * share || score >= STRONG_SCORE;
  if (!resemblances.some(fits(1))) return [];
  const likely = resemblances.filter(fits(COMPANION_SHARE));
  // The cosine favours short lessons, so the last places go to those that share most, however long they are.
  const fullest = likely.slice(BY_COSINE).sort((a, b) => b.score * b.length - a.score * a.length);
  return [...likely.slice(0, BY_COSINE), ...fullest].slice(0, MOST_POINTERS);
}
