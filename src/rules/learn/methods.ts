// Whether two methods say the same. Words cannot settle that, so a doubt goes to an agent or a person.

import { distinct } from "../../model/collections.ts";
import type { Lesson } from "../../model/records.ts";
import { RELATED_METHOD, SAME_METHOD } from "../../model/thresholds.ts";
import { isOrdinary } from "../search/failures/vocabulary.ts";
import { termsOf } from "../search/terms.ts";
import type { Pattern } from "../wiki/fold.ts";
import { saysSomething } from "../wiki/substance.ts";

export type Relation = "same" | "related" | "different" | "opposed";

/** What follows one of these, up to the end of its clause, is advised against. */
const AGAINST =
  /\b(?:never|do not|don['’]t|must not|should not|not|no longer|avoid|stop|instead of|rather than|without|no(?=-))\b|不要|不能|禁止|切勿|别/i;
const CLAUSE_END = /[;,，；。\n]|[.:](?:\s|$)|\b(?:but|and then|because|so)\b/i;
/** The choice that a method makes: "use yarn", "set module to nodenext". */
const CHOICE = /\b(use|prefer|via|\w+ (?:to|with))\s+(?:(?:the|an?)\s+)?[`"']?([\w@.-]*\w)/gi;
const FILLER = new Set(
  termsOf(
    "always use run here make sure first every all each must should just only then instead never not don t avoid no",
  ),
);

interface Reading {
  words: Set<string>;
  advised: Set<string>;
  warned: Set<string>;
  choices: Map<string, string[]>;
  numbers: string[];
}

function wordsIn(text: string): string[] {
  return termsOf(text).filter((term) => !FILLER.has(term));
}

function readingOf(method: string): Reading {
  const clauses = method.split(CLAUSE_END).map((clause) => clause.split(AGAINST));
  const advice = clauses.map(([before = ""]) => before).join("\n");
  const choices = [...advice.matchAll(CHOICE)].filter(
    ([, , chosen = ""]) => !isOrdinary(chosen.toLowerCase()),
  );
  return {
    words: new Set(wordsIn(method)),
    advised: new Set(wordsIn(advice)),
    warned: new Set(clauses.flatMap(([, ...after]) => wordsIn(after.join(" ")))),
    choices: new Map(choices.map(([, lead = "", chosen = ""]) => [lead.toLowerCase(), wordsIn(chosen)])),
    numbers: method.replace(/^\s*\d+[.)] /gm, "").match(/(?<![a-z\d])\d+(?:\.\d+)*/gi) ?? [],
  };
}

export function relationOfMethods(first: string, second: string): Relation {
  const a = readingOf(first);
  const b = readingOf(second);
  if (warnsAgainst(a, b) || warnsAgainst(b, a)) return "opposed";
  const share = shareOfWords(a.words, b.words);
  if (share < RELATED_METHOD) return first === second ? "same" : "different";
  if (chooseOtherwise(a, b)) return "opposed";
  return share >= SAME_METHOD ? "same" : "related";
}

/** Every search result asks this, so the close reading is kept for methods with enough words in common. */
export function areSameMethod(first: string, second: string): boolean {
  if (first === second) return true;
  const share = shareOfWords(new Set(wordsIn(first)), new Set(wordsIn(second)));
  return share >= SAME_METHOD && relationOfMethods(first, second) === "same";
}

function shareOfWords(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((word) => b.has(word)).length;
  return shared / Math.max(1, Math.min(a.size, b.size));
}

/** Most of what one warns against, the other advises and does not warn against itself. */
function warnsAgainst(one: Reading, other: Reading): boolean {
  const warned = [...one.warned].filter((word) => !one.advised.has(word));
  const advisedByOther = warned.filter((word) => other.advised.has(word) && !other.warned.has(word));
  return advisedByOther.length > 0 && advisedByOther.length * 2 >= warned.length;
}

function chooseOtherwise(a: Reading, b: Reading): boolean {
  const haveOtherNumbers =
    a.numbers.length > 0 && b.numbers.length > 0 && !a.numbers.some((number) => b.numbers.includes(number));
  const isForeign = (chosen: readonly string[] | undefined, { words }: Reading): boolean =>
    chosen !== undefined && chosen.length > 0 && chosen.every((word) => !words.has(word));
  return (
    haveOtherNumbers ||
    [...a.choices].some(([lead, chosen]) => isForeign(chosen, b) && isForeign(b.choices.get(lead), a))
  );
}

/** Only so many are read, since a busy pattern may have thousands. */
const RIVALS_READ = 50;

type Rival = Lesson & { general: string };

/**
 * The lessons that dispute a pattern's method, the newest first. A rewording of a method that has been judged is none.
 * Most callers want only the first, so each is read when it is asked for.
 */
export function* rivalsOf({ general, unjudged, accepted, overruled }: Pattern): Generator<Rival> {
  const judged = distinct([
    general,
    ...accepted.map((lesson) => lesson.general),
    ...overruled.slice(-RIVALS_READ),
  ]);
  for (const lesson of unjudged.slice(-RIVALS_READ).reverse()) {
    const method = lesson.general;
    if (!method || !saysSomething(method)) continue;
    if (!judged.some((other) => areSameMethod(other, method))) yield { ...lesson, general: method };
  }
}
