// Which lines of an output state a failure, and where each failure lies. The rules go by shapes that tools share.

import { groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Symptom } from "../../model/session.ts";
import { complains, isBackground, LONGEST_LINE, linesOf, parseLine } from "../search/failures/lines.ts";
import { messageIn } from "../search/failures/signature.ts";

const MOST_SYMPTOMS = 8;
/** A linter may report thousands. The kinds among them show in the first. */
const MOST_LINES = 100;

const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** A compiler's or a linter's remark on a place in a file. */
const DIAGNOSTIC = anyOf(
  "",
  /^\S*\.\w+(:\d+:\d+:?|\(\d+,\d+\):|:\d+:\d+ -) \S/,
  /^\S*\.\w+:\d+:? (error|fatal|[A-Z]{1,4}\d{3,4}\b)/,
  /^\d+:\d+\s+error\s/,
  /^[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]|^\^-+\^? SC\d{4}/,
);
/** A line that no passing run would print of itself, so that it counts whatever the exit code. */
const STATEMENT = anyOf(
  "",
  DIAGNOSTIC,
  /^(\[[\w:-]+\] |[\w./+-]+:? |E +)?\[?(error|Error|ERROR|ERR!|fatal|FATAL|panic|错误)( ?\[?[A-Z]*\d+\]?)?(:|：|\]) ?\S/,
  /^(E +|Uncaught |Exception in thread "[^"]*" |Caused by: )?([\w$]+\.)*\w*(Error|Exception)( \[\w+\])?(:|$)/,
  /^([a-z_]\w*\.)+[A-Z]\w+: \S|^npm (ERR!|error) |^ERR_\w+|^thread '.*' .*panicked|^Segmentation fault/,
  /^[\w./+-]+(: [^:]{1,80}){0,3}: ([Cc]annot|[Cc]an't|[Cc]ould not|[Uu]nable to|No module named|No such file|Permission denied)\b/,
  /command not found|: not found$|is not recognized as|undefined reference to|未找到命令|不是内部或外部命令/,
);
/** It says that the run failed, and not why. */
const FAILED = anyOf(
  "",
  /^(--- )?FAIL(ED|URE)?\b|^not ok \d|^[✕✗✖×] |^BUILD FAIL|^Traceback \(most|^make\S*: \*\*\*/,
  /\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?|problems?|issues?|offenses?)\b(?! (expected|fixed))/,
  /\b(ERROR|[Ee]rror:?) .*\b(task|command|script|recipe|build|run)\b.* (failed|exited)\b|\bELIFECYCLE\b/,
);
const PASSED =
  /^(--- )?(PASS(ED)?|OK|ok)\b|\b\d+ (tests? )?(passed|passing)\b|\b(0|[Nn]o) (issues|errors|problems)\b/;

/** The first that matches says where a failure lies. */
const SOURCES: readonly [Symptom["source"], RegExp][] = [
  [
    "passing",
    /api key|not (logged in|authenticated)|credentials|could not read (username|password)|\(publickey|\(sandbox\)|rate limit|\b(429|50[234])\b.*(too many|gateway|unavailable)|could not resolve host|temporary failure|keyboardinterrupt|^timed out$/i,
  ],
  [
    "work",
    /assert|^(--- )?FAIL\b|^not ok|expected\b.*\b(got|but|actual|found|to (be|equal))|\b(undefined:|undeclared|is not defined|redeclared|cannot find (name|symbol|value|function|type))|\b(syntax|name|indentation|reference) ?error|and not used|cannot use|mismatched types|not assignable|(not enough|too many) (arguments|return)|has no (field|attribute|member)|does not exist on type|error (TS|CS)\d|error\[E\d/i,
  ],
  [
    "environment",
    anyOf(
      "i",
      /command not found|: not found$|is not recognized as|executable file not found|spawn \S+ enoent|未找到命令|不是内部或外部命令/,
      /no module named|cannot find (module|package) ['"]?[^.'"/]|cannot find -l|shared (librar|object)|could not find (gem|a version)|not installed/,
      /permission denied|\bE(ACCES|PERM|ADDRINUSE|CONNREFUSED|NOSPC|MFILE|RESOLVE)\b|already in use|connection refused|out of memory|read-only file/,
      /environment variable|not (configured|set)\b|misconfigured|no such (table|database)|(database|relation|role) \S+ does not exist/,
      /codec can't|\blocale\b|certificate|lock ?file|in sync|requires? \S+ (version|[>=\d])|unsupported (engine|version|platform)|externally.managed/,
      /(unknown|unrecognized|invalid|illegal) (option|flag|command|argument)|missing script|no rule to make target/,
    ),
  ],
];
/** As in `(errcheck)`, `[no-redef]`, `E501`, `Style/Semicolon` or `  no-unused-vars`. */
const NAMES_A_RULE =
  /[([][a-z][\w/@:-]+[)\]]$|\b[A-Z]{1,4}\d{3,4}\b|\b[A-Z]\w+\/[A-Z]\w+:|\s{2}[\w@/]+(-[a-z]+)+$/;

/**
 * The separate failures that an output shows. `hasFailed` is the exit code's word, and `checksStyle` says that the
 * command is a linter or a formatter.
 */
export function symptomsIn(output: string, hasFailed: boolean, checksStyle = false): Symptom[] {
  const lines = linesOf(output)
    .map((line) => line.slice(0, LONGEST_LINE).trim())
    .filter((line) => line !== "");
  const symptoms = failingLinesAmong(lines, hasFailed)
    .slice(0, MOST_LINES)
    .map((line) => symptomOf(line, checksStyle));
  return [...groupBy(symptoms, ({ key }) => key).values()].map(([first]) => first).slice(0, MOST_SYMPTOMS);
}

export function symptomOf(line: string, checksStyle = false): Symptom {
  const source = sourceOf(line, checksStyle);
  // Two assertions differ only in their names, and so do two missing modules.
  const namesMatter = source === "work" || source === "environment";
  const sameness = (namesMatter ? undefined : messageIn(line)) ?? parseLine(line).wording;
  return { line, source, key: digest(sameness, 12) };
}

function failingLinesAmong(lines: readonly string[], hasFailed: boolean): string[] {
  const verdicts = lines.filter((line) => FAILED.test(line));
  const statements = lines.filter((line) => STATEMENT.test(line) && !isBackground(line));
  // A test that passes may well print the errors that it provokes.
  const hasPassed = !hasFailed && verdicts.length === 0 && lines.some((line) => PASSED.test(line));
  if (hasPassed) return statements.filter((line) => DIAGNOSTIC.test(line) && !/\bwarning\b/i.test(line));

  const causes = statements.filter((line) => DIAGNOSTIC.test(line) || !FAILED.test(line));
  const errors = causes.filter((line) => !/: (warning|note)\b/i.test(line));
  if (errors.length > 0) return errors;
  if (!hasFailed && verdicts.length === 0) return [];

  const own = lines.filter((line) => !isBackground(line) && !FAILED.test(line));
  const failedTest = verdicts.find((line) => /^(--- FAIL|FAIL(ED)? \S|not ok|[✕✗×])/.test(line));
  return [
    failedTest ?? own.findLast(complains) ?? verdicts[0] ?? lines.at(-1) ?? "It failed with no output.",
  ];
}

function sourceOf(line: string, checksStyle: boolean): Symptom["source"] {
  const named = SOURCES.find(([, phrase]) => phrase.test(line))?.[0];
  const breaksRule = DIAGNOSTIC.test(line) && NAMES_A_RULE.test(line);
  // A rule's own message may speak of anything, but a linter also passes on what the compiler says.
  if (breaksRule && !/\btypecheck\b|error (TS|CS)\d/.test(line)) return "convention";
  return named ?? (checksStyle ? "convention" : "unknown");
}
