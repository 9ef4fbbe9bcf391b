import { invalidInput, messageOf } from "./errors.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** UTF-8 bytes as text, without a byte order mark and with LF line ends. */
export function decodeText(bytes: Uint8Array, subject = "the file"): string {
  try {
    return unixLines(utf8.decode(bytes));
  } catch (cause) {
    throw invalidInput(`${subject} is not UTF-8 text; save it as UTF-8`, { cause });
  }
}

export function unixLines(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

export function parseJson(text: string, subject = "the file"): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    // V8 quotes the text around the fault, and that text has not been redacted.
    const detail = messageOf(cause).replace(/, (\.\.\.)?".*$/s, "");
    throw invalidInput(`${subject} is not valid JSON (${detail})`, { cause });
  }
}

export function formatJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Characters that a reader cannot see or that a terminal obeys. Joiners inside an emoji are fine. */
export const INVISIBLE =
  /(?![\t\n]|(?<=\p{Emoji})\uFE0F|(?<=\p{Emoji}\uFE0F?)\u200D(?=\p{Extended_Pictographic}))[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out invisible characters, so that text can neither hide anything nor steer a terminal. */
export function printable(text: string): string {
  if (!/[^ -~\n]/.test(text)) return text;
  return text.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function oneLine(text: string): string {
  // Most text is one line of ASCII already, and a compile passes all of it through here.
  if (!/[^ -~]| {2}/.test(text)) return text.trim();
  return printable(text.replace(/\s+/g, " ").trim());
}

/** Orders by code unit, which no locale can change. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function figure(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${figure(amount)} ${amount === 1 ? noun : plural}`;
}

/** For files of other programs, in which a row may be cut short or of another kind. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** It has no letter of another script. */
export function isInLatin(text: string): boolean {
  return !/[^\P{L}\p{Script=Latin}]/u.test(text);
}
