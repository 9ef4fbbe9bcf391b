// What a recorded error is recognised by.

import { groupBy, sum } from "../../../model/collections.ts";
import { SHORT_MESSAGE, TELLING_MESSAGE } from "../../../model/thresholds.ts";
import type { Line, Word } from "./lines.ts";
import { complains, isBackground, linesOf, parseLine } from "./lines.ts";
import { CODE_WEIGHT, isSymptom, STOCK_PHRASE } from "./vocabulary.ts";

const MOST_LINES = 16;
const LINE_CHARS = 400;
/** Unrelated failures share most of their stack frames. */
const BACKGROUND_WEIGHT = 0.02;

export interface KnownLine extends Line {
  /** Its words apart from names, and how much they tell. */
  message: Word[];
  messageWeight: number;
  /** How much it tells with its names. */
  weight: number;
}

export interface Signature {
  lines: KnownLine[];
  /** The lines that state the fault. Empty if they say too little to be known under other names. */
  statement: KnownLine[];
  /** The statement is one line of so few words that any further word makes another message. */
  isShort: boolean;
  /** Unrelated mistakes give the same message, so only its names tell them apart. */
  isCommon: boolean;
}

/** The lines of an error that are worth keeping: its complaints first, since a whole log may have been pasted. */
export function tellingLines(error: string): string[] {
  const lines = linesOf(error)
    .map((line) => (line.length > LINE_CHARS ? line.slice(0, LINE_CHARS).replace(/\w+$/, "") : line).trim())
    .filter((line) => /\p{L}/u.test(line));
  const unlike = [...groupBy(lines, (line) => line.replace(/\d+/g, "")).values()].map(([first]) => first);
  if (unlike.length <= MOST_LINES) return unlike;
  const rankOf = (line: string): number => (isBackground(line) ? 0 : 1 + Number(complains(line)));
  const kept = new Set(unlike.toSorted((a, b) => rankOf(b) - rankOf(a)).slice(0, MOST_LINES));
  return unlike.filter((line) => kept.has(line));
}

export function signatureOf(error: string): Signature {
  const lines = tellingLines(error)
    .map(knownLine)
    .filter(({ wording }) => wording !== "");
  const own = lines.filter(
    ({ text, message, rule }) => message.length + rule.length > 0 && !isBackground(text),
  );
  // One message that is repeated for many names tells no more than it does once.
  const unlike = [...groupBy(own, messageOfLine).values()].map(([first]) => first);
  const complaints = unlike.filter(({ text, rule }) => complains(text) || rule.length > 0);
  const short = complaints.findLast(({ messageWeight }) => messageWeight >= SHORT_MESSAGE);
  const statement = [complaints, unlike].find(isTelling) ?? (short ? [short] : []);
  const isShort = statement.length > 0 && !isTelling(statement);
  const isCommon =
    isShort || (statement.some(isStock) && !isTelling(statement.filter((line) => !isStock(line))));
  return { lines, statement, isShort, isCommon };
}

function isTelling(lines: readonly KnownLine[]): boolean {
  return sum(lines, ({ messageWeight }) => messageWeight) >= TELLING_MESSAGE;
}

/** A symptom, or a stock phrase with hardly a word of its own. */
function isStock({ text, message }: KnownLine): boolean {
  if (isSymptom(text)) return true;
  const own = message.filter((word) => word.kind === "word" && word.weight === 1);
  return text.search(STOCK_PHRASE) >= 0 && own.length <= 1;
}

/** The same whenever a failure recurs, whatever names and numbers it holds. Undefined if it says too little. */
export function messageIn(error: string): string | undefined {
  const signature = signatureOf(error);
  return isTelling(signature.statement) ? keyOf(signature) : undefined;
}

/** Two errors with one key are recognised in the same outputs. */
export function keyOf({ statement, lines }: Signature): string {
  return (statement.length > 0 ? statement.map(messageOfLine) : lines.map(({ wording }) => wording)).join(
    "\n",
  );
}

/** Such an error is recognised only where it recurs word for word, if at all. */
export function isTooVague(error: string): boolean {
  return messageIn(error) === undefined;
}

function messageOfLine({ message, rule }: KnownLine): string {
  return [...message.map(({ text }) => text), ...rule].join(" ");
}

function knownLine(text: string): KnownLine {
  const line = parseLine(text);
  const message = line.words.filter(({ kind }) => kind !== "name");
  const lasting = line.words.filter(
    ({ text: word, kind }) => kind === "code" || /\p{L}{2}|[^ -~]/u.test(word),
  );
  const weight = weightOfWords(lasting) * (isBackground(text) ? BACKGROUND_WEIGHT : 1);
  const messageWeight = weightOfWords(message) + (line.rule.length > 0 ? CODE_WEIGHT : 0);
  return { ...line, message, messageWeight, weight };
}

function weightOfWords(words: readonly Word[]): number {
  return sum([...new Map(words.map((word) => [word.text, word.weight])).values()], (weight) => weight);
}
