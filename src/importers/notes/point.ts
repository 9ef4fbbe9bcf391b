// Finds what a note teaches. A heading only suggests where to look; the wording decides.

import { distinct } from "../../model/collections.ts";
import { prohibits } from "../../rules/wiki/imported-rules.ts";
import { saysSomething } from "../../rules/wiki/substance.ts";
import { excerptOf, sentencesOf } from "./excerpt.ts";
import { labelOf } from "./front-matter.ts";
import type { Block, Section } from "./outline.ts";
import { LABEL_DEPTH } from "./outline.ts";

/** What a section's label promises, from a reusable insight down to a summary. The first that matches counts. */
const PROMISES: readonly [label: RegExp, worth: number][] = [
  [
    /^(the |key |core |main |general |transferable |reusable |durable )*(lessons?|learnings?|insights?|takeaways?|rules?|principles?|statement|law|generali[sz]ation|tl;?dr|bottom line|guidance|constraints?|invariants?)( learned| of thumb| for .*| \(.*\))?$|^(what we learned|教训|经验|结论|原则)/,
    6,
  ],
  [
    /^(the |correct |working |recommended )*(solution|fix|resolution|remedy|workaround|decision|recommendations?|general)( \(.*\))?$|^(what to do|do this|do instead|instead$|how to (apply|avoid|fix)|correct (pattern|approach|way)|解决|修复|方法|建议|做法)/,
    5,
  ],
  [
    /^(prevention|best practices?|next time|going forward|future guidance|core concept|key (points|findings|decisions)|preferences|预防)/,
    4.5,
  ],
  [
    /^(the )?(pattern|recipe|action|approach|procedure|protocol|practice|application|implication|first principles position|solution|fix|decision|lesson|rule)\b/,
    4,
  ],
  [
    /^(executive )?(summary|description|overview|abstract|conclusion|purpose|findings?|verdict|what it is|definition|摘要|概述)$/,
    3,
  ],
];
const OPENING_WORTH = 3.2;
/** A heading that is itself advice, such as "Pin the version". */
const ADVISING_HEADING_WORTH = 3;
const ANY_SECTION_WORTH = 0.5;
const ADVICE_BONUS = 2;

/** A label that has no words but these says who wrote a note, or when, or where else to look. */
const BOOKKEEPING = new Set(
  `also atomicity author before branch category change changed changelog commit count created cross
  date evidence file for history id impact keyword last log metric modified next note question ref reference review score
  see session skill source status step tag the updated validated validation`.split(/\s+/),
);
/** What stands under these is the very thing that the note warns against, or is in another note. */
const NOT_ITS_ADVICE =
  /^(related|anti ?patterns?|bad|wrong|incorrect|rejected|alternatives?|what (didn.t|did not|does not) work)\b/;
/** A file that collects notes opens by saying so. */
const ABOUT_THE_FILE =
  /^this (memory|file|document|note|page|doc) (captures|contains|records|tracks|holds|documents|lists|is)\b/i;

/** Its writer has taken it back. */
const STRUCK_OUT = /^~~[^~]+~~\.?$/m;

const VERBS = `add always apply ask assert assume avoid batch build call capture change check choose cite clear commit compare
  configure confirm consider convert copy create declare define delete delegate disable do document don't drop embed enable enforce ensure
  escape export extract fail fetch filter fix follow gate generate give guard handle include install isolate keep leave let limit
  load log look make mark match measure merge mock move name never normalize parse pass pick pin place prefer preserve probe prove
  push put query quote raise re-run read record regenerate register remove rename replace require reserve reset resolve restart
  retry return reuse review route run scope search send separate set skip sort specify split start stop store strip take test track
  treat trust try update use validate verify wait wrap write`;
const COMMAND = new RegExp(`(?:^|[.:;,] )[\\W\\d]{0,8}(?:${VERBS.split(/\s+/).join("|")})(?![\\w:-])`, "im");
const OBLIGATION =
  /\b(must|should|never|always|prefer|avoid|instead of|rather than|do not|don't|only when)\b|不要|必须|应该|一律/i;
/** A line of a change log: it opens in the past tense, or with the number of what was done. */
const DEED =
  /^[\W\d]{0,8}(?:x\] )?(?:(?:we|i|successfully) )?(?:[a-z]{2,}(?<!e)ed|built|made|ran|took|kept|(?:re)?wrote|(?:PR|issue|commit|session) #?\d\w*)\b/i;

/** "Embed the font" and "Nested lists must be flat" only look like the past. */
function isDeed(statement: string): boolean {
  return DEED.test(statement) && COMMAND.exec(statement)?.index !== 0 && !/\b(must|should)\b/.test(statement);
}

function holdsNoAdvice(label: string): boolean {
  const words = label.replace(/ \(.*/, "").match(/\p{L}+/gu) ?? [];
  const isKept = (word: string): boolean => BOOKKEEPING.has(word) || BOOKKEEPING.has(word.replace(/s$/, ""));
  return NOT_ITS_ADVICE.test(label) || (words.length > 0 && words.every(isKept));
}

/** Higher for text that tells a reader what to do, and lower for a story or a fragment. */
function adviceIn(excerpt: string): number {
  const prose = excerpt.replace(/(`{3,})[\s\S]*?\1|^\|.*/gm, "").trim();
  if (prose.replace(/^\*\*.*:\*\*$/gm, "").trim() === "") return -1.5;
  const statements = prose.split("\n").flatMap(sentencesOf);
  const deeds = statements.filter((statement) => isDeed(statement)).length;
  const isStory = deeds > 0 && (deeds * 3 >= statements.length || isDeed(prose.slice(0, 40)));
  if (isStory) return -2.5;
  if (isAdvice(prose)) return ADVICE_BONUS;
  return prose.length < 30 ? -2 : 0;
}

export function isAdvice(text: string): boolean {
  return COMMAND.test(text) || OBLIGATION.test(text);
}

function worthOf({ label, heading }: Section): number {
  const promised = PROMISES.find(([words]) => words.test(label))?.[1];
  if (promised !== undefined) return promised;
  return isAdvisingHeading(heading) ? ADVISING_HEADING_WORTH : ANY_SECTION_WORTH;
}

function isAdvisingHeading(heading: string): boolean {
  return heading.split(" ").length >= 4 && isAdvice(heading);
}

/** Where each step has a heading that says what to do, the headings are the method. */
function stepsIn({ blocks }: Section): Block[] | undefined {
  const steps = blocks.flatMap((block) =>
    block.type === "heading" && block.depth < LABEL_DEPTH ? [block.text] : [],
  );
  if (
    blocks[0]?.type !== "heading" ||
    steps.length < 2 ||
    steps.filter(isAdvisingHeading).length * 2 < steps.length
  )
    return undefined;
  const items = steps.map((step) => `- ${step.replace(/^\d+[.)] +/, "")}`);
  return [{ type: "list", text: items.join("\n"), items, isOrdered: false }];
}

/** A longer heading with "not" in it is a sentence of its own. */
function isBan(heading: string): boolean {
  return heading.split(" ").length <= 5 && prohibits(heading);
}

function excerptOfSection(section: Section): string | undefined {
  const own = isAdvisingHeading(section.heading) && worthOf(section) === ADVISING_HEADING_WORTH;
  // Without its heading, what stands under "Never" would read as advice.
  const isBanned = worthOf(section) === ANY_SECTION_WORTH && isBan(section.heading);
  const heading = own || isBanned ? section.heading : undefined;
  const ban = worthOf(section) <= ADVISING_HEADING_WORTH ? section.within.findLast(isBan) : undefined;
  const text = distinct([ban, heading]).join(": ");
  const lead: Block[] = text ? [{ type: "heading", text, depth: 2 }] : [];
  return excerptOf([...lead, ...(stepsIn(section) ?? withoutBookkeeping(section.blocks))]);
}

/** Leaves out each heading or label that holds no advice, with what comes under it. */
export function withoutBookkeeping(blocks: readonly Block[]): Block[] {
  const kept: Block[] = [];
  let skippedDepth: number | undefined;
  for (const block of blocks) {
    if (block.type === "heading" && block.depth <= (skippedDepth ?? LABEL_DEPTH))
      skippedDepth = holdsNoAdvice(labelOf(block.text)) ? block.depth : undefined;
    if (skippedDepth === undefined) kept.push(block);
    // A label such as "Date" covers one value, and the note goes on after it.
    else if (skippedDepth === LABEL_DEPTH && block.type !== "heading") skippedDepth = undefined;
  }
  return kept;
}

/** The passage that is most likely to help a later agent. `opening` is what comes before the first heading. */
export function methodOf(sections: readonly Section[], opening: readonly Block[]): string | undefined {
  const candidates = [
    ...sections
      .filter(({ label, within }) => ![label, ...within].some(holdsNoAdvice))
      .map((section) => ({ worth: worthOf(section), excerpt: () => excerptOfSection(section) })),
    { worth: OPENING_WORTH, excerpt: () => excerptOf(withoutBookkeeping(opening)) },
  ].sort((a, b) => b.worth - a.worth);

  let best: { score: number; text?: string } = { score: Number.NEGATIVE_INFINITY };
  for (const { worth, excerpt } of candidates) {
    if (worth + ADVICE_BONUS <= best.score) break;
    const text = excerpt();
    if (text === undefined || !saysSomething(text) || isCategory(text)) continue;
    if (ABOUT_THE_FILE.test(text) || STRUCK_OUT.test(text)) continue;
    const score = worth + adviceIn(text);
    if (score > best.score) best = { score, text };
  }
  return best.text;
}

/** The first of these kinds of section that the note has. */
export function quotedFrom(sections: readonly Section[], labels: readonly RegExp[]): string | undefined {
  for (const label of labels) {
    for (const section of sections.filter((each) => label.test(each.label))) {
      const excerpt = excerptOf(withoutBookkeeping(section.blocks));
      if (excerpt !== undefined && saysSomething(excerpt) && !isCategory(excerpt)) return excerpt;
    }
  }
  return undefined;
}

/** A bare category such as `wrong_api` explains nothing. */
function isCategory(text: string): boolean {
  return /^[a-z]+([_-][a-z]+)+$/.test(text);
}
