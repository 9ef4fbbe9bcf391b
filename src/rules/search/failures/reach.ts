// How far a recorded error reaches: which of its names must recur before its lesson is told.

import { stemmer } from "stemmer";
import { distinct } from "../../../model/collections.ts";
import type { Pattern } from "../../wiki/fold.ts";
import { parseLine } from "./lines.ts";
import type { KnownLine, Signature } from "./signature.ts";
import { hasWhole, isOrdinary, isSymptom } from "./vocabulary.ts";

export type LessonText = Pick<Pattern, "id" | "title" | "rootCause" | "general" | "when">;

export interface Reach {
  /** The names and numbers that an output must have too, in lower case. */
  subjects: string[];
  /** The lesson is about the rule that its error reports, so any message of that rule will do. */
  coversRule?: true;
  /** The error is common, and the lesson is about one cause of it. So its message alone is not enough. */
  isBound?: true;
}

const KINDS_OF_THING =
  "(program|command|tool|binary|executable|script|file|header|folder|directory|path|variable|name|key|property|attribute|method|function|value|object)";
/** "A script is not executable" is about any script. */
const ANY_THING = new RegExp(`\\ban? (\\w+ )?${KINDS_OF_THING}\\b`);
const SOME_THING = new RegExp(`\\b${KINDS_OF_THING}s?\\b|命令|程序|脚本|文件`);
const PLACE_IN_FILE = /\.[a-z]+[:(]\d+/;

/**
 * A lesson about 429 is not about 500, while one that never mentions the module in its error is about any missing
 * module. But a common error has many causes, so it keeps its names unless the lesson is about the error as such.
 */
export function reachOf(signature: Signature, lesson: LessonText): Reach {
  const coversRule = signature.statement.some((line) => namesRuleOf(line, lesson));
  const subjects = subjectsOf(signature, lesson, coversRule);
  if (signature.isCommon && !coversRule && !speaksInGeneral(signature, lesson))
    return subjects.length > 0 ? { subjects, isBound: true } : boundToNames(signature);
  return { subjects, ...(coversRule && { coversRule }) };
}

export function boundToNames({ statement }: Signature): Reach {
  const names = statement.flatMap(({ names }) => names).filter((name) => /\p{L}/u.test(name));
  // A line ends with what it is about. It begins with who speaks: the shell, or the script that it runs.
  const [whole] = spellingsOf(names.at(-1) ?? "");
  return { subjects: distinct([whole && withoutFolder(whole)]), isBound: true };
}

export function namesRuleOf({ rule }: KnownLine, { id, title, rootCause, general }: LessonText): boolean {
  const text = [id, title, rootCause, general].join("\n").toLowerCase();
  return rule.some((name) => hasWhole(text, name.replace(/^.*\//, "")));
}

/** Whether the lesson names nothing in particular, and either restates the message or speaks of a kind of thing. */
function speaksInGeneral({ statement }: Signature, { id, title, rootCause = "" }: LessonText): boolean {
  const error = statement.map(({ text }) => text).join("\n");
  if (parseLine(title).names.some((name) => !error.includes(name))) return false;

  const headline = `${title}\n${id}`.toLowerCase();
  if ((isSymptom(error) ? ANY_THING : SOME_THING).test(headline)) return true;
  const stems = distinct(statement.flatMap(wordsToRestate).map(stemmer));
  const restated = stems.filter((stem) => `${headline}\n${rootCause.toLowerCase()}`.includes(stem));
  return restated.some((stem) => headline.includes(stem)) && restated.length >= stems.length / 2;
}

/** An exception's class counts only where the message has nothing else, as in `KeyError: 'id'`. */
function wordsToRestate({ message }: KnownLine): string[] {
  const words = message.filter(({ kind, weight }) => kind === "word" && weight >= 0.5);
  const telling = words.map(({ text }) => text).filter((text) => text.length > 3);
  if (telling.length > 0) return telling;
  return message
    .filter(({ kind }) => kind === "code")
    .map(({ text }) => text.replace(/(pointer|reference)?(error|exception)$/, "") || text);
}

/** The names and numbers of an error that its lesson mentions. */
function subjectsOf(
  { statement, lines, isCommon }: Signature,
  { id, title, rootCause = "", general = "", when = "" }: LessonText,
  coversRule: boolean,
): string[] {
  const headline = `${title}\n${id}`.toLowerCase();
  const code = [rootCause, general, when]
    .flatMap((text) => text.match(/`[^`]+`|(?<!\w)'[^']+'|"[^"]+"/g) ?? [])
    .join("\n")
    .toLowerCase();
  const prose = [rootCause, general, when].map((text) => text.toLowerCase());

  const isSubject = (name: string): boolean => {
    if (name.length < 2 || isOrdinary(name)) return false;
    if (hasWhole(headline, name)) return true;
    const mentions = prose.filter((text) => hasWhole(text, name)).length;
    if (isCommon) return mentions > 0;
    // An everyday word may turn up in a sentence by chance.
    return name.length >= 3 && (hasWhole(code, name) || mentions >= (/^[a-z]+$/.test(name) ? 2 : 1));
  };
  // A plain word may be a name that no rule caught. Not so in a message that is known, or that may be any of a rule's.
  const mayHideNames = !coversRule && !isCommon;
  const candidates = (statement.length > 0 ? statement : lines).flatMap(({ names, message }) => [
    ...names.flatMap(spellingsOf),
    ...message.filter(({ kind }) => kind === "word" && mayHideNames).map(({ text }) => text),
  ]);
  return distinct(candidates.filter(isSubject));
}

/** A lesson names a file without its folder, a module without its member, and a port without its host. A place in a file is no subject. */
function spellingsOf(name: string): string[] {
  const lowerCase = name.toLowerCase().replace(/[.:]+$/, "");
  if (lowerCase === "" || PLACE_IN_FILE.test(lowerCase)) return [];
  return distinct([lowerCase, withoutFolder(lowerCase), /^\w+(?=[.[(])/.exec(lowerCase)?.[0]]);
}

function withoutFolder(name: string): string | undefined {
  return /[^\\/:]+$/.exec(name)?.[0];
}
