import { stripVTControlCharacters } from "node:util";
import { distinct } from "../../model/collections.ts";
import { termsOf } from "./terms.ts";

const LONGEST_LINE = 1000;
/** A failure is stated at the start or the end of a long output. */
const EDGE_CHARS = 32_000;
const STACK_FRAME = /^\s*(at\s.*[\d)>{]|File ".*", line \d+.*|#\d+\s.*|from \S+:\d+.*)$/;
const COMPLAINT =
  /error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|reject|invalid|unexpected|unknown|missing|undefined|not |no such|\*\*\*|错误|失败|异常|无法|不存在|找不到|拒绝/i;
/** A tool says these after every failure, whatever its cause. */
const CLOSING_REMARK =
  /^for more (info|detail)|^error: (aborting due to|could not compile)|ld returned \d+ exit|complete log of this run|log files were not written|^make\S*: \*\*\* \[/i;

/** What differs between two runs of one failure. */
const VARYING = Object.values({
  quoted: /(?<![\p{L}\p{N}])(?:'[^']*'|"[^"]*"|`[^`']*[`'])(?![A-Za-z])|[“‘「][^”’」]*[”’」]/gu,
  path: /[\w.~@:%+-]*[\\/][\w.~@:%+\\/-]*/g,
  fileOrMember: /\b[\w-]+(?:(?:\.|::)(?!\w*(?:Error|Exception)\b)[\w-]+)+/g,
  hashOrNumber: /\b(?:0x[0-9a-f]+|(?=[a-f]*\d)[0-9a-f]{7,}|\d+)\b/gi,
  // As in "run.sh: line 3: NAME: unbound variable".
  shellSubject: /(?<=\b(?:line +|bash): )[\w-]+(?=: [^:]*$)/g,
});

/** Many programs use these phrases, for unrelated mistakes, so each weighs as one word. */
const STOCK_PHRASES = Object.entries({
  ENOENT: /no such file or directory/gi,
  EACCES: /permission denied/gi,
  COMMAND_NOT_FOUND: /command not found/gi,
});

/** Words that any failure uses are no evidence of a match. */
const GENERIC = new Set(
  termsOf("error err fatal failed failure exit exited code status command line non zero nonzero"),
);
/** An error text needs two telling terms, or one as long as EADDRINUSE or KeyError. */
const TELLING_LENGTH = 8;

export interface OutputLine {
  terms: ReadonlySet<string>;
  /** It reads like the statement of a fault rather than like its surroundings. */
  complains: boolean;
}

export function complains(text: string): boolean {
  return COMPLAINT.test(text);
}

export function isTooVague(error: string): boolean {
  return signatureOf(error) === undefined;
}

/** Frames say where a program failed, in many words, and almost never why. */
export function withoutStackFrames(output: string): string {
  return output
    .split(/[\r\n]+/)
    .filter((line) => line.length > LONGEST_LINE || !STACK_FRAME.test(line))
    .join("\n");
}

/** The lines of a program's output, reduced to what stays the same when the failure repeats. */
export function stableLines(output: string): OutputLine[] {
  return [...new Set(linesOf(output).map(masked))]
    .map((line) => ({ terms: new Set(wordsOf(line)), complains: COMPLAINT.test(line) }))
    .filter(({ terms }) => terms.size > 0);
}

/** The search terms that masking takes from an output's complaints. */
export function maskedTermsOf(output: string): string[] {
  const complaints = complaintsIn(output).slice(0, LONGEST_LINE);
  const stable = new Set(termsOf(masked(complaints)));
  return distinct(termsOf(complaints)).filter((term) => !stable.has(term));
}

/** The telling terms of an error, a line of them for each of its lines. Undefined if it says too little. */
export function signatureOf(error: string): string | undefined {
  const all = stableLines(error);
  return [all.filter((line) => line.complains), all]
    .map((chosen) => chosen.map(({ terms }) => [...terms]))
    .find((telling) => saysEnough(distinct(telling.flat())))
    ?.map((terms) => terms.join(" "))
    .join("\n");
}

/** The lines of an output that state its fault, or all of it if none does. */
export function complaintsIn(output: string): string {
  const lines = linesOf(output);
  const complaints = lines.filter((line) => COMPLAINT.test(line));
  return (complaints.length > 0 ? complaints : lines).join("\n");
}

function linesOf(output: string): string[] {
  const edges =
    output.length > 2 * EDGE_CHARS ? `${output.slice(0, EDGE_CHARS)}\n${output.slice(-EDGE_CHARS)}` : output;
  return withoutStackFrames(stripVTControlCharacters(edges))
    .split("\n")
    .map((line) => line.slice(0, LONGEST_LINE))
    .filter((line) => !CLOSING_REMARK.test(line));
}

function saysEnough(terms: readonly string[]): boolean {
  return terms.length >= 2 || terms.some((term) => term.length >= TELLING_LENGTH);
}

function masked(line: string): string {
  return VARYING.reduce((text, varying) => text.replace(varying, " "), line).trim();
}

/** An identifier is not split here: a name that no mask caught then costs a match one term, however many parts it has. */
function wordsOf(line: string): string[] {
  const short = STOCK_PHRASES.reduce((text, [code, phrase]) => text.replace(phrase, code), line);
  const fused = short.toLowerCase().replace(/(?<=[a-z\d])(?:_+|-)(?=[a-z\d])/g, "");
  return termsOf(fused).filter((term) => !GENERIC.has(term));
}
