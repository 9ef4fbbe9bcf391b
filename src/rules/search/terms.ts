import { stemmer } from "stemmer";
import { once } from "../../model/once.ts";

const BY_CHARACTER = "\\p{Script=Han}\\p{Script=Hiragana}\\p{Script=Katakana}\\p{Script=Hangul}ー";
const BY_DICTIONARY = "\\p{Script=Thai}\\p{Script=Lao}\\p{Script=Khmer}\\p{Script=Myanmar}";
const LETTERS = `(?:(?![${BY_CHARACTER}${BY_DICTIONARY}])[\\p{L}\\p{N}\\p{M}_])+`;
/** A word as programmers write it: `--force-with-lease`, `.env`, `node.js`, `c++`, `c#`. */
const wordOf = (letters: string): string =>
  `(?:(?<![\\w.-])(?:--?|\\.)(?=[a-zA-Z]))?${letters}(?:[-.]${letters}){0,8}(?:(?<=\\b[a-zA-Z])(?:\\+\\+|#)(?!\\w))?`;
// Unicode classes take milliseconds to build, which a hook that meets only ASCII need not spend.
const anyRun = once(() => new RegExp(`${wordOf(LETTERS)}|([${BY_CHARACTER}]+)|([${BY_DICTIONARY}]+)`, "gu"));
const anyPairedCharacter = once(() => new RegExp(`[${BY_CHARACTER}]`, "u"));
/** The same for plain ASCII, and several times faster. */
const ASCII_RUN = new RegExp(wordOf("\\w+"), "g");
const anyIdentifierPart = once(() => /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|[\p{Lo}\p{M}]+|\p{N}+/gu);
const ASCII_IDENTIFIER_PART = /[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;
/** Letters that have no accent to remove, and that people type as plain ones. */
const PLAIN_LETTERS: Record<string, string> = {
  ı: "i",
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  æ: "ae",
  œ: "oe",
  ς: "σ",
};

const STOP_WORDS = new Set(
  `a an and are as at be been but by do does for from had has have how i if in into is it its me my of on or our
   please so that the their then there these this to was we were what when which while why will with you your`.split(
    /\s+/,
  ),
);

/** Stemming is most of the cost of indexing, and the same words keep coming back. */
const wordCache = new Map<string, readonly string[]>();
const WORDS_CACHED = 50_000;

export function jaccard(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let common = 0;
  for (const term of a) if (b.has(term)) common++;
  return common === 0 ? 0 : common / (a.size + b.size - common);
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

export function isPair(term: string): boolean {
  return /[^ -~]/.test(term) && anyPairedCharacter().test(term);
}

interface Word {
  word: string;
  terms: string[];
}

let segmenter: Intl.Segmenter | undefined;

/** The terms of a text, repeats included. An identifier gives itself and its parts. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const run of runsOf(text)) for (const term of termsOfRun(run)) terms.push(term);
  return terms;
}

/** The words of a text, as it writes them, whose terms are mostly held. In unspaced text, held pairs that overlap are one word. */
export function wordsHeld(text: string, isHeld: (term: string) => boolean): Word[] {
  return [...runsOf(text)].flatMap((run) => {
    const [word, byCharacter, byDictionary] = run;
    const terms = termsOfRun(run);
    const held = terms.filter(isHeld);
    if (byCharacter) return stretchesOf(terms, isHeld);
    if (byDictionary) return held.map((term) => ({ word: term, terms: [term] }));
    return held.length > 0 && held.length * 2 >= terms.length ? [{ word, terms: held }] : [];
  });
}

function stretchesOf(pairs: readonly string[], isHeld: (term: string) => boolean): Word[] {
  const stretches: Word[] = [];
  let open: Word | undefined;
  for (const pair of pairs) {
    if (!isHeld(pair)) open = undefined;
    else if (open) {
      open.word += [...pair].at(-1);
      open.terms.push(pair);
    } else {
      open = { word: pair, terms: [pair] };
      stretches.push(open);
    }
  }
  return stretches;
}

/** Lessons are also filed under each single character, so that a query of one character finds them. */
export function charactersOf(text: string): string[] {
  return /[^ -~\s]/.test(text) ? (text.match(/\p{Script=Han}/gu) ?? []) : [];
}

function runsOf(text: string): Iterable<RegExpExecArray> {
  return /[^\s -~\u2010-\u2027\u2190-\u27bf]/.test(text)
    ? text.normalize("NFKC").matchAll(anyRun())
    : text.matchAll(ASCII_RUN);
}

function termsOfRun([run, byCharacter, byDictionary]: RegExpExecArray): readonly string[] {
  if (byCharacter) return pairsOf([...byCharacter]);
  if (!byDictionary) return termsOfWord(run);
  segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
  return [...segmenter.segment(run)].map(({ segment }) => segment);
}

/** Neighbouring pairs match any phrase, and one shared character matches nothing. */
function pairsOf(characters: readonly string[]): string[] {
  return characters.length === 1
    ? [...characters]
    : characters.slice(1).map((second, index) => `${characters[index]}${second}`);
}

function termsOfWord(word: string): readonly string[] {
  const known = wordCache.get(word);
  if (known) return known;
  const terms = /^[A-Z]?[a-z]+$/.test(word) ? termsOfPlainWord(word.toLowerCase()) : termsOfAnyWord(word);
  if (wordCache.size === WORDS_CACHED) wordCache.clear();
  wordCache.set(ownCopy(word), terms.map(ownCopy));
  return terms;
}

/** V8 keeps a whole text in memory for the sake of a piece of 13 characters or more. */
function ownCopy(piece: string): string {
  return piece.length < 13 ? piece : Buffer.from(piece).toString();
}

/** Most words have no parts. */
function termsOfPlainWord(word: string): string[] {
  return STOP_WORDS.has(word) ? [] : [stemmer(word)];
}

function termsOfAnyWord(word: string): string[] {
  const isAscii = !/[^ -~]/.test(word);
  const plain = isAscii ? word : withoutAccents(word);
  const pieces = plain.split(/[-.]/).filter(Boolean);
  const parts = pieces.flatMap(
    (piece) => piece.match(isAscii ? ASCII_IDENTIFIER_PART : anyIdentifierPart()) ?? [],
  );
  // `lock_file`, `lock-file`, `lockFile` and `lockfile` all have one term in common.
  const fused = [...pieces, ...(pieces.length > 1 ? [plain] : [])]
    .map((piece) => piece.replace(/[-._]/g, ""))
    .filter((piece) => !parts.includes(piece));
  const terms = [...fused, ...parts]
    .map((part) => part.toLowerCase().replace(/[ıßøłđæœς]/g, (letter) => PLAIN_LETTERS[letter] ?? letter))
    .filter((part) => part !== "" && !STOP_WORDS.has(part))
    .map((part) => stemmer(part));
  if (/^[-.]|[+#]$/.test(word)) terms.push(word.toLowerCase());
  return terms;
}

/** Only Latin, Greek and Cyrillic letters lose their marks. In other scripts a mark is a vowel. */
function withoutAccents(word: string): string {
  return word
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
}
