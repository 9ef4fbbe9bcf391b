import { stripVTControlCharacters } from "node:util";
import { ruleOf } from "./diagnostics.ts";
import { CODE_WEIGHT, isCode, STOCK_PHRASE, weightOf } from "./vocabulary.ts";

// One line of a program's output, taken apart into its message and the names that the message is about.

export const LONGEST_LINE = 1000;
const END_CHARS = 4000;
const STACK_FRAME =
  /^\s*(at\s.*[\d)>{]|File ".*", line \d+.*|#\d+\s.*|(from |# )?\S+:\d+:in .*|from \S+:\d+.*)\s*$/;
/** Ruby states an error after the frame in which it was raised, on the same line. */
export const RAISED_IN_RUBY = /^\s*\S+:\d+:in [`'][^']*': .* \([A-Z][\w:]+\)\s*$/;
const COMPLAINT =
  /error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|reject|invalid|unexpected|unknown|missing|undefined|not |no such|\*\*\*|错误|失败|异常|无法|不存在|找不到|拒绝/i;
/** A tool says these after every failure, whatever its cause. */
const CLOSING_REMARK =
  /^for more (info|detail)|^error: (aborting due to|could not compile)|ld returned \d+ exit|complete log of this run|log files were not written|^make\S*: \*\*\* \[|probably not a problem with npm|^npm (ERR!|error) (code ELIFECYCLE|Failed at)|^travis_|^The command ".*" (failed and )?exited with|^\s*throw |Unhandled 'error' event|^Run with --/i;

/** What differs between two runs of one failure. */
const NAME = new RegExp(
  Object.values({
    quoted:
      /(?<![\p{L}\p{N}])(?:'[^']*'|"[^"]*"|`[^`']*[`'])(?![A-Za-z])|[“‘「][^”’」]*[”’」]|\[REDACTED:[\w-]+\]/u,
    // As in "rows[index] is not a function".
    codeSubject: /(?<!\S)[\w$][^\s:]{0,80}(?= is not (?:a function|a constructor|iterable|defined)\b)/u,
    path: /(?<![\w.~@:%+-])[\w.~@:%+-]*[\\/][\w.~@:%+\\/-]*/u,
    fileOrMember: /\b[\w-]+(?:(?:\.|::|#)(?!\w*(?:Error|Exception)\b)[\w-]+)+/u,
    unknownName:
      /(?<=\b(?:undefined|command not found): )[\w.+-]+$|(?<![\w+-])[\w+-]+(?=: (?:command )?not found$)/u,
    // As in "run.sh: line 3: NAME: unbound variable".
    shellSubject: /(?<=\b(?:line \d+|bash|zsh|sh: \d+): )[\w-]+(?=: [^:]*$)/u,
  })
    .map(({ source }) => source)
    .join("|"),
  "gu",
);
const WORD =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]|(?:(?![\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}])[\p{L}\p{N}\p{M}_])+/gu;
const ASCII_WORD = /\w+/g;
const IDENTIFIER = /[\d_]|[a-z][A-Z]/;
const HASH = /^(0x[\da-f]+|(?=[a-f]*\d)[\da-f]{7,})$/i;
/** After these, a number of three digits says which failure it is. */
const BEFORE_STATUS = /\b(status|code|http(\/[\d.]+)?|error|errno|returned)\W{1,3}$/i;
const HOME = /\/(home|Users)\/[^/\s]+|\/root\b/g;

export interface Word {
  /** In lower case. */
  text: string;
  /** `name`: it may differ when the failure recurs. `code`: it says which failure this is. */
  kind: "word" | "code" | "name";
  weight: number;
}

export interface Line {
  text: string;
  words: Word[];
  /** Its quotations, paths, identifiers and numbers, each whole. */
  names: string[];
  /** All its words, names too, without what changes from run to run: numbers, hashes and the home folder. */
  wording: string;
  /** The names of the compiler's or linter's rule that it reports, if any. */
  rule: string[];
}

export function parseLine(raw: string): Line {
  const text = raw.replace(HOME, "~");
  const spans = [...text.matchAll(NAME)];
  const phrases = [...text.matchAll(STOCK_PHRASE)];
  const names = spans.map(([name]) => name.replace(/^['"`“‘「]|['"`”’」]$/g, ""));
  const words: Word[] = [];
  const wording: string[] = [];
  for (const { 0: word, index } of text.matchAll(/[^ -~\t]/.test(text) ? WORD : ASCII_WORD)) {
    const around = (match: RegExpExecArray): boolean =>
      match.index <= index && index < match.index + match[0].length;
    const isInName = spans.some(around);
    const isStatus = /^\d{3}$/.test(word) && BEFORE_STATUS.test(text.slice(Math.max(0, index - 12), index));
    const kind = kindOf(word, isInName, isStatus);
    const phrase = phrases.find(around)?.[0];
    const weight = phrase ? 1 / phrase.split(" ").length : weightOf(word);
    const lowerCase = word.toLowerCase();
    words.push({ text: lowerCase, kind, weight: isStatus ? CODE_WEIGHT : weight });
    if (kind === "name" && !isInName) names.push(word);
    if (!HASH.test(word)) wording.push(kind === "code" ? lowerCase : lowerCase.replace(/\d+/g, ""));
  }
  return { text, words, names, wording: wording.filter(Boolean).join(" "), rule: ruleOf(text) };
}

function kindOf(word: string, isInName: boolean, isStatus: boolean): Word["kind"] {
  if (isInName) return "name";
  if (isStatus || isCode(word)) return "code";
  return IDENTIFIER.test(word) ? "name" : "word";
}

/** Whether it reads like the statement of a fault, rather than like its surroundings. */
export function complains(text: string): boolean {
  return COMPLAINT.test(text);
}

/** Frames say where a program failed, in many words, and almost never why. */
export function isBackground(line: string): boolean {
  if (line.length > LONGEST_LINE) return false;
  return (STACK_FRAME.test(line) && !RAISED_IN_RUBY.test(line)) || CLOSING_REMARK.test(line);
}

export function linesOf(output: string): string[] {
  return withoutColours(output).split(/[\r\n]+/);
}

export function withoutColours(output: string): string {
  return output.includes("\u001b") ? stripVTControlCharacters(output) : output;
}

/** The lines of an output that state its fault, or all of it if none does. */
export function complaintsIn(output: string): string {
  const lines = linesOf(output)
    .filter((line) => !isBackground(line))
    .map((line) => line.slice(0, LONGEST_LINE));
  const complaints = lines.filter(complains);
  return (complaints.length > 0 ? complaints : lines).join("\n");
}

/** What the end of an output complains of, without the folders and places that every error of a project shares. */
export function wordsOfFailure(output: string): string {
  return complaintsIn(output.slice(-END_CHARS)).replace(
    /(?<!\S)\S*\.\w+[:(]\d\S*|(?<![\w.~@-])[\w.~@/\\-]*[/\\]/g,
    " ",
  );
}
