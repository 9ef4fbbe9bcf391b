// Where a value ends, if it may hold any symbol. No grammar helps: the text may be prose, a log or any language.

export interface Value {
  text: string;
  start: number;
  end: number;
}

const WORD = /[^\s，。]{1,500}/y;
/** The next setting of a URL or a connection string, the next item of a list, or a closing tag. */
const NEXT_SETTING = /[&;,][A-Za-z][a-z]{2}[\w.-]{0,40}=|(?<=["'\]}]),[{[]{0,3}\\*["']\w{2}|<\/[\w:-]{2,40}>/;
/** After such a name no other setting follows in the same word. */
const VARIABLE = /(^|\s)[A-Z]+_[A-Z_]+=$/;
/** The last quote of the word closes it, since a password may hold one. */
const QUOTED_WORD = /^(\\*["'`])(.+)\1[)\]}>/.,;:*|"'`\\n]*$/d;
const QUOTED_PHRASE = /^(\\*["'`])(.*?)\1(?![^\s)\]}>/.,;:"'`])/d;
const OPENERS: Record<string, string> = { '"': '"', "'": "'", "`": "`", ")": "(", "]": "[", "}": "{" };

export function valueAt(text: string, at: number): Value | undefined {
  WORD.lastIndex = at;
  const whole = WORD.exec(text)?.[0] ?? "";
  const lineBefore = text.slice(Math.max(0, at - 300), at).replace(/^.*\n/s, "");
  const [word] = VARIABLE.test(lineBefore) ? [whole] : whole.split(NEXT_SETTING);
  if (!word) return undefined;
  const quoted = QUOTED_WORD.exec(word) ?? QUOTED_PHRASE.exec(text.slice(at, at + 500));
  const [from, to] = quoted?.indices?.[2] ?? [0, withoutSurroundings(word, lineBefore).length];
  return { text: text.slice(at + from, at + to), start: at + from, end: at + to };
}

/** Leaves out what closes a quote or a bracket that the line opened, and what ends a sentence. */
function withoutSurroundings(word: string, lineBefore: string): string {
  const [, plain] = /^([\w+/=-]+)[.,;:]$/.exec(word) ?? [];
  if (plain) return plain;
  const tail = /[\\"'`)\]}*.,;:]{1,8}$/.exec(word)?.[0] ?? "";
  const closing = [...tail].findIndex((char) => isOpen(char, lineBefore));
  return closing < 0 ? word : word.slice(0, closing - tail.length).replace(/\\+$/, "");
}

function isOpen(closer: string, line: string): boolean {
  const opener = OPENERS[closer];
  const timesOf = (char: string): number => line.split(char).length - 1;
  if (opener === undefined) return false;
  return opener === closer ? timesOf(closer) % 2 === 1 : timesOf(opener) > timesOf(closer);
}
