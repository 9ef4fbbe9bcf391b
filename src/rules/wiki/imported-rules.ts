// Lessons that an import made of one rule in a file such as CLAUDE.md.

import type { KnowledgeRecord, Lesson } from "../../model/records.ts";

const PROHIBITION =
  /\b(never|not|no|\w+n['’]t|don['’]?ts|dont|cannot|avoid\w*|anti[- ]?patterns?|forbid\w*|prohibit\w*|bann?(ed|s)?|disallow\w*|discouraged|deprecated|unacceptable|bad|wrong|incorrect|mistakes?|pitfalls?|smells?|red (flags?|lines?)|off[- ]limits|out of scope|non[- ]goals?|stop)\b|禁|不要|不得|不可|不能|不应|不允许|不推荐|勿|避免|反模式|错误(做法|示|写法)|红线|[❌🚫⛔✗✘]/iu;

/** As `lettersOf` gives them. */
const NEGATIONS = ["never", "not", "dont", "nolonger", "不要", "禁止"];
/** Code and headings come first, so that they are passed over. */
const STRUCK_OUT = /(`{3,}|~{3,})[\s\S]*?\1|`[^`\n]*`|^#.*|~~(?=\S)([^~\n]+)(?<=\S)~~ ?/gm;

/** Markdown without the words that are ~~struck out~~, which are withdrawn, and those words. */
export function withoutStruckOut(markdown: string): { text: string; struck: string[] } {
  const struck: string[] = [];
  const text = markdown.replace(STRUCK_OUT, (whole, _fence, words: string | undefined) => {
    if (words === undefined) return whole;
    struck.push(words);
    return "";
  });
  // An item may have nothing left but its marker.
  return {
    text: struck.length > 0 ? text.replace(/^[ \t]*([-*+]|\d+\.) [*_. ]*(\n|$)/gm, "") : text,
    struck,
  };
}

/** Whether a heading may turn what stands under it into its opposite. A false alarm only costs a few words. */
export function prohibits(heading: string): boolean {
  return PROHIBITION.test(heading);
}

/** A whole note keeps its text in `details`, and so does a very long rule, which is then treated like one. */
export function isImportedRule(record: KnowledgeRecord): record is Lesson & { note: object } {
  return record.type === "lesson" && record.note !== undefined && record.details === undefined;
}

/** Version 0.1.0 kept a rule's heading only as its keyword, so that a prohibition read as an instruction. */
export function withItsProhibition(record: KnowledgeRecord): KnowledgeRecord {
  if (!isImportedRule(record)) return record;
  const heading = record.keywords?.[0]?.replace(/[:：.。]$/, "");
  if (heading === undefined || !prohibits(heading)) return record;
  const governed = (text: string): string =>
    text === heading || text.startsWith(`${heading}.`) || text.includes(`${heading}:`)
      ? text
      : `${heading}: ${text}`;
  return { ...record, title: governed(record.title), general: record.general && governed(record.general) };
}

/** Whether a file still has a rule's own words, whatever headings, marks and line breaks surround them. */
export function standsIn(file: string, general: string | undefined = ""): boolean {
  const [line = ""] = withoutStruckOut(general)
    .text.split("\n")
    .filter((each) => /\p{L}/u.test(each) && !/^```|[:：]\**$/.test(each));
  // What governs it ends in a colon or a full stop, and may stand far above it.
  const ownWords = line.split(/[:：.。]\** (?=\S)/).at(-1) ?? "";
  const own = lettersOf(ownWords);
  // "Do not use yarn" has all the words of "Use yarn".
  const opposites = NEGATIONS.map((word) => word + own).filter((each) => !lettersOf(general).includes(each));
  const lines = withoutStruckOut(file).text.split("\n").map(lettersOf);
  const whole = lines.filter((each) => !opposites.some((opposite) => each.includes(opposite))).join("");
  // What was redacted, or written as a home folder, is not in the file that way.
  return ownWords.split(/\[REDACTED[^\]]*\]|~/).every((part) => whole.includes(lettersOf(part)));
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

/** The rule that a pattern is, if a file of its project stands behind it, and nobody has judged it since. */
export function ruleBehind({
  sightings,
  revisions,
}: {
  sightings: readonly KnowledgeRecord[];
  revisions: readonly unknown[];
}): Lesson | undefined {
  const [lesson, ...others] = sightings.filter((seen) => seen.type === "lesson");
  const standsAlone = others.every(isImportedRule) && revisions.length === 0;
  return lesson && standsAlone && isImportedRule(lesson) && lesson.transfer === "project-only"
    ? lesson
    : undefined;
}
