// Cuts a file of rules into passages, each with the headings and the lead-in that govern it.

import { prohibits } from "../../rules/wiki/imported-rules.ts";
import { plainText } from "../../rules/wiki/rich-text.ts";
import { introduces, sentencesOf } from "./excerpt.ts";
import type { Block } from "./outline.ts";
import { blocksOf, LABEL_DEPTH, withoutMarker } from "./outline.ts";
import { isAdvice } from "./point.ts";
import type { RuleBlock } from "./rule-blocks.ts";

export interface Passage {
  text: string;
  /** What governs it, outermost first. Each ends in a colon or a full stop. */
  under: string[];
  /** The nearest heading. */
  heading?: string;
  whyNoRule?: string;
}

interface Governor {
  text: string;
  /** A heading's, a label's, or that of a tag, which only its closing tag ends. */
  depth: number;
  /** It only names the file or wraps some rules, unless it prohibits or sets a condition. */
  isFrame: boolean;
}

type List = Block & { type: "list" };

const TAG = 0;
const LEAD_IN = LABEL_DEPTH + 1;
const CONDITION = /\b(when|while|if|unless|before|after|only|except|ask)\b|时$|之?前$|仅/i;
/** "Things that get a change rejected" says something of all that is under it, unlike a topic such as "Tests". */
const CLAUSE = /\b(that|which|ways|rejected|obsolete|outdated|dangerous|unsafe)\b/i;
const POINTS_BELOW = /\b(following|below|these)\b|以下|下列|如下/i;
/** A line that is bold from end to end, and no sentence. */
const LABEL = /^\W{0,4}(\*\*|__)[^*\n]{1,60}(?<![.!。])\1[:：]?$/;
const ABOUT_THE_FILE =
  /^this (file|document|guide) (guides|provides|contains|gives|describes|outlines|explains|is (a|an|the))\b/i;
const REFERENCE =
  /^\W*(see|refer to|for (more|further|full|detail\w*)|more (info|detail)\w*|learn more|详见|参见|参考)/i;

/** `fileTitle` comes from the file's name, which may be all that says "anti-patterns". */
export function passagesIn(blocks: readonly RuleBlock[], fileTitle: string): Passage[] {
  const passages = cut(blocks, [{ text: fileTitle, depth: TAG, isFrame: true }]);
  return passages.map((passage) => ({ ...passage, whyNoRule: whyNoRule(passage) }));
}

function cut(blocks: readonly RuleBlock[], around: readonly Governor[]): Passage[] {
  const passages: Passage[] = [];
  let governors = [...around];
  const beforeTags: Governor[][] = [];
  /** The passage that a code block, or whatever it introduces, would belong to. */
  let open: Passage | undefined;
  const start = (text: string): void => {
    open = passageOf(text, governors);
    passages.push(open);
  };
  const enter = (text: string, depth: number, isFrame = false): void => {
    const outer = governors.filter((each) => around.includes(each) || each.depth < depth);
    governors = [...outer, { text, depth, isFrame }];
    open = undefined;
  };

  for (const [index, block] of blocks.entries()) {
    const next = blocks[index + 1];
    if (block.type === "open") {
      beforeTags.push(governors);
      governors = [...governors, { text: block.text, depth: TAG, isFrame: true }];
      open = undefined;
    } else if (block.type === "close") {
      governors = beforeTags.pop() ?? governors;
      open = undefined;
    } else if (block.type === "heading") {
      const text = plainText(block.text);
      const isTitle = block.depth === 1 && blocks.find(isHeading) === block;
      enter("", block.depth);
      if (isOwnRule(block, next)) start(text);
      governors.push({ text, depth: block.depth, isFrame: isTitle });
    } else if (block.type === "list" && isListOfRules(block, governors)) {
      passages.push(...block.items.flatMap((item) => cutItem(withoutMarker(item), governors)));
      open = passages.at(-1);
    } else if (block.type === "paragraph") {
      // A lead-in ends with its list, and so does a label that has one.
      const ending = blocks[index - 1]?.type === "list" ? LABEL_DEPTH : LEAD_IN;
      governors = governors.filter((each) => around.includes(each) || each.depth < ending);
      const sentences = sentencesOf(block.text);
      const last = sentences.at(-1) ?? "";
      const isLabel = LABEL.test(block.text) && next !== undefined && next.type !== "heading";
      if (open && next?.type === "code" && isCaption(block.text)) open.text += `\n\n${block.text}`;
      else if (isLabel && !isStatement(plainText(block.text))) enter(plainText(block.text), LABEL_DEPTH);
      else if (next?.type === "list" && leadsIn(last) && isListOfRules(next, governors, last)) {
        if (sentences.length > 1) start(sentences.slice(0, -1).join(" "));
        enter(last, LEAD_IN);
      } else if (open && introduces(open.text) && !introduces(last)) open.text += ` ${block.text}`;
      else start(block.text);
    } else if (open && (block.type === "code" || leadsIn(sentencesOf(open.text).at(-1) ?? "")))
      open.text += `\n\n${block.text}`;
    else start(block.text);
  }
  return passages;
}

/** An item such as "Never:" may have a list of rules under it. */
function cutItem(item: string, governors: readonly Governor[]): Passage[] {
  const text = item.replace(/^\[[ x]\] /i, "");
  const blocks = text.includes("\n") ? blocksOf(text) : [];
  const [first, second] = blocks;
  const hasRules =
    first?.type === "paragraph" &&
    second?.type === "list" &&
    leadsIn(first.text) &&
    isListOfRules(second, governors, first.text);
  return hasRules ? cut(blocks, governors) : [passageOf(text, governors)];
}

/** The nearest heading always governs. One further out does if it could change a rule's meaning. */
function passageOf(text: string, governors: readonly Governor[]): Passage {
  const named = governors.filter((each) => each.text !== "");
  const nearest = named.findLast(({ isFrame, depth }) => !isFrame && depth < LEAD_IN);
  const holds = (each: Governor): boolean =>
    each === nearest || each.depth === LEAD_IN || mayChangeMeaning(each.text);
  const worded = named
    .filter(holds)
    .map((each) => (/[:：.。]\**$/.test(each.text) ? each.text : `${each.text}:`));
  const heading = nearest ?? named.findLast(({ depth }) => depth === 1);
  return { text, under: [...new Set(worded)], heading: heading?.text };
}

function mayChangeMeaning(heading: string): boolean {
  return prohibits(heading) || CONDITION.test(heading) || CLAUSE.test(heading);
}

function leadsIn(sentence: string): boolean {
  const isFragment = sentence.split(" ").length <= 6 && !/[.!?。`]\W*$/.test(sentence);
  const isBan = prohibits(sentence) && wordsIn(sentence) <= 10;
  return introduces(sentence) || POINTS_BELOW.test(sentence) || LABEL.test(sentence) || isFragment || isBan;
}

/** "Good:" or "**Example**" above a piece of code. */
function isCaption(text: string): boolean {
  return text.split(/\s/).length <= 3 && (introduces(text) || LABEL.test(text));
}

/** A heading or a bold line that is a rule by itself, such as "Never commit the lockfile". */
function isStatement(text: string): boolean {
  return (text.split(" ").length >= 3 || /\p{Script=Han}{5}/u.test(text)) && isAdvice(text) && !leadsOn(text);
}

function leadsOn(text: string): boolean {
  return introduces(text) || POINTS_BELOW.test(text) || /\b(never|not|do|avoid)\W*$/i.test(text);
}

function isHeading({ type }: RuleBlock): boolean {
  return type === "heading";
}

/** A heading is the rule itself if it reads like one, and has nothing under it but an example. */
function isOwnRule({ text, depth }: Block & { type: "heading" }, next: RuleBlock | undefined): boolean {
  const isAlone =
    next === undefined || next.type === "close" || (next.type === "heading" && next.depth <= depth);
  if (isAlone) return wordsIn(text) >= 3 || (wordsIn(text) === 2 && prohibits(text));
  const hasExample = next.type === "code" || (next.type === "paragraph" && isCaption(next.text));
  return hasExample && isStatement(plainText(text));
}

/** Steps in order, and a list of mere names, make one rule together. */
function isListOfRules({ items, isOrdered }: List, governors: readonly Governor[], leadIn = ""): boolean {
  const sentences = items.filter((item) => wordsIn(withoutMarker(item)) >= 3);
  const above = leadIn || (governors.findLast(({ text }) => text !== "")?.text ?? "");
  const areSteps =
    isOrdered &&
    !prohibits(above) &&
    !governors.some(({ text }) => prohibits(text)) &&
    !/\b(rule|principle|convention|guideline)s\b|规/i.test(above);
  return !areSteps && sentences.length * 2 >= items.length;
}

/** A piece of code counts as one word, and so do two Chinese characters. */
function wordsIn(text: string): number {
  return (
    text.match(/`[^`]*`|\p{Script=Han}{1,2}|[^\s\p{Script=Han}]*[^\P{L}\p{Script=Han}][^\s\p{Script=Han}]*/gu)
      ?.length ?? 0
  );
}

function whyNoRule({ text, under }: Passage): string | undefined {
  const prose = text.replace(/(`{3,})[\s\S]*?\1|!?\[[^\]]*\]\([^)]*\)|https?:\S+|(?<!\S)@\S+/g, " ");
  const words = wordsIn(prose.replace(/`[^`]*`/g, " "));
  const isOneSentence = sentencesOf(prose).length <= 1;
  const obliges = /\b(must|never|always|before|first|do not|don't)\b/i.test(prose);
  if (isOneSentence && !obliges && ABOUT_THE_FILE.test(text)) return "about the file itself";
  if (isOneSentence && !obliges && REFERENCE.test(text.replace(/^(@\S+\s+)+/, ""))) return "only a reference";
  // "Never:" or "To release:" makes a rule of a name or a command. A heading such as "Commands" does not.
  const isInstructed = under.some(
    (each) => prohibits(each) || (isAdvice(each) && wordsIn(each) > 2) || CONDITION.test(each),
  );
  if (isInstructed && !/^@\S+$/.test(text)) return undefined;
  if (text.startsWith("```") || (words === 0 && text.includes("`"))) return "only code";
  if (words === 0) return "only a reference";
  return words < 2 && !/\S\s+\S/.test(prose) ? "no sentence" : undefined;
}
