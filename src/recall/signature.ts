import { stripVTControlCharacters } from "node:util";
import { termsOf } from "./terms.ts";

const LONGEST_LINE = 1000;
/** A failure is stated at the start or the end of a long output. */
const EDGE_CHARS = 32_000;
const STACK_FRAME = /^\s*(at\s.*[\d)>{]|File ".*", line \d+.*|#\d+\s.*|from \S+:\d+.*)$/;
const COMPLAINT =
  /error|exception|fatal|panic|fail|cannot|can't|could not|unable|denied|refused|reject|invalid|unexpected|unknown|missing|undefined|not |no such|\*\*\*|错误|失败|异常|无法|不存在|找不到|拒绝/i;

/** What differs between two runs of one failure: quoted names, paths, file names, hashes and numbers. */
const VARYING = [
  /(?<![\p{L}\p{N}])(?:'[^']*'|"[^"]*"|`[^`']*[`'])(?![A-Za-z])|[“‘「][^”’」]*[”’」]/gu,
  /[\w.~@:%+-]*[\\/][\w.~@:%+\\/-]*/g,
  /\b[\w-]+\.[a-z]{1,4}\b/g,
  /\b(?:0x)?[0-9a-f]*\d[0-9a-f]*\b/gi,
];

/** Words that any failure uses are no evidence of a match. An error text needs two others. */
const GENERIC = new Set(
  termsOf("error err fatal failed failure exit exited code status command line non zero"),
);

export interface OutputLine {
  terms: ReadonlySet<string>;
  /** It reads like the statement of a fault rather than like its surroundings. */
  complains: boolean;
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
  const edges =
    output.length > 2 * EDGE_CHARS ? `${output.slice(0, EDGE_CHARS)}\n${output.slice(-EDGE_CHARS)}` : output;
  const lines = withoutStackFrames(stripVTControlCharacters(edges))
    .split("\n")
    .map((line) => line.slice(0, LONGEST_LINE))
    .map((line) => VARYING.reduce((masked, varying) => masked.replace(varying, " "), line).trim());
  return [...new Set(lines)]
    .map((line) => ({ terms: new Set(termsOf(line)), complains: COMPLAINT.test(line) }))
    .filter(({ terms }) => terms.size > 0);
}

/** The telling terms of an error, a line of them for each of its lines. Undefined if it says too little. */
export function signatureOf(error: string): string | undefined {
  const all = stableLines(error);
  return [all.filter((line) => line.complains), all]
    .map((chosen) => chosen.map(({ terms }) => [...terms].filter((term) => !GENERIC.has(term))))
    .find((telling) => new Set(telling.flat()).size >= 2)
    ?.filter((terms) => terms.length > 0)
    .map((terms) => terms.join(" "))
    .join("\n");
}

/** The lines of an output that state its fault, or all of it if none does. */
export function complaintsIn(output: string): string {
  const lines = withoutStackFrames(stripVTControlCharacters(output)).split("\n");
  return (
    lines.some((line) => COMPLAINT.test(line)) ? lines.filter((line) => COMPLAINT.test(line)) : lines
  ).join("\n");
}
