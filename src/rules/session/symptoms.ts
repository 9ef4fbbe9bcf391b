// Which lines of an output state a failure, and where each failure lies. The rules go by shapes that tools share.

import { distinct, groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Symptom } from "../../model/session.ts";
import { ruleOf } from "../search/failures/diagnostics.ts";
import {
  complains,
  isBackground,
  LONGEST_LINE,
  linesOf,
  parseLine,
  RAISED_IN_RUBY,
} from "../search/failures/lines.ts";
import { messageIn, signatureOf } from "../search/failures/signature.ts";

const MOST_SYMPTOMS = 8;
/** A linter may report thousands. The kinds among them show in the first. */
const MOST_LINES = 100;

const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** Some linters give the rule first, and the place on another line. */
const LEADS_WITH_RULE = /^[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]|^\^-+\^? SC\d{4}|^\S+:\d+:\d+ lint\//;
/** A compiler's or a linter's remark on a place in a file. */
const DIAGNOSTIC = anyOf(
  "",
  /^\S*\.\w+(:\d+:\d+:?|\(\d+,\d+\):|:\d+:\d+ -) \S/,
  /^\S*\.\w+:\d+:? (error|fatal|[A-Z]{1,4}\d{3,4}\b)/,
  /^\d+:\d+\s+error\s|^e: \S+:\d+:\d+ /,
  LEADS_WITH_RULE,
);
/** A line that no passing run would print of itself, so that it counts whatever the exit code. */
const STATEMENT = anyOf(
  "",
  DIAGNOSTIC,
  /^(\[[\w:-]+\] |[\w./+-]+:? |E +)?\[?(error|Error|ERROR|ERR!|fatal|FATAL|panic|错误)( ?\[?[A-Z]*\d+\]?)?(:|：|\]) ?\S/,
  /^(E +|Uncaught |Exception in thread "[^"]*" |Caused by: )?([\w$]+\.)*\w*(Error|Exception)( \[\w+\])?(:|$)/,
  /^([a-z_]\w*\.)+[A-Z]\w+: \S|^npm (ERR!|error) |^ERR_\w+|^thread '.*' .*panicked|^Segmentation fault/,
  /^[\w./+-]+(: [^:]{1,80}){0,3}: ([Cc]annot|[Cc]an't|[Cc]ould not|[Uu]nable to|No module named|No such file|Permission denied)\b/,
  /^\S+: (line )?\d+: \S|^\S+: \*\*\* [^[]|^[\w-]+: Error |aborted due to/,
  /command not found|: not found$|is not recognized as|undefined reference to|未找到命令|不是内部或外部命令/,
  /^Cannot find module '|running scripts is disabled|not a valid statement separator/,
  /^! \[(remote )?rejected\] /,
  RAISED_IN_RUBY,
  /^Would reformat: |^Diff in \S+|^\[warn\] Code style issues/,
);
/** Rust states the error on the next line. */
const ANNOUNCES_PANIC = /^thread '.*' .*panicked at \S+:$/;
/** A test's title may speak of any error, and what a linter has mended or only warns of fails nothing. */
const HARMLESS = anyOf(
  "",
  /^([✓✔√] |ok \d+ |# Subtest: )|^\d+:\d+\s+warning\s|: \[Corrected\] /,
  /\(0 errors, \d+ warnings?\)|\b0 remaining\)|\b(?<found>\d+) offenses? detected, \k<found> offenses? corrected/,
);
/** npm and Maven mark every line of a report as an error. These lines say nothing of the cause. */
const FILLER = anyOf(
  "",
  /^npm (ERR!|error)( (code|errno|syscall|path|command|workspace|location|gyp info|Lifecycle script) |$)/,
  /^\[ERROR\] (COMPILATION ERROR|-> \[Help|To see the full|Re-run Maven|For more information|\[Help \d)/,
);
const NPM_REPORT = /^npm (ERR!|error) /;
const FAILED_TEST =
  /^(--- FAIL|FAIL(ED)?:? \S|not ok \d|[✕✗×●] |ERROR: \w+(\.\w+)* \([\w.]+\)|rspec \S+:\d+ # |\w+ > .+ FAILED$)/;
/** It says that the run failed, and not why. */
const FAILED = anyOf(
  "",
  /^ERROR: \w+(\.\w+)* \([\w.]+\)/,
  /^(--- )?FAIL(ED|URE)?\b|^not ok \d|^[✕✗✖×] |^BUILD FAIL|^Traceback \(most|^make\S*: \*\*\* \[/,
  /\b[1-9]\d* (tests? )?(failed|failing|failures?|errors?|problems?|issues?|offenses?)\b(?! (expected|fixed))/,
  /^(\S+ )?(ERROR|[Ee]rror:?) +(task|[Cc]ommand|script|[Rr]ecipe|build|run)\b.{0,100} (failed|exited)\b|\bELIFECYCLE\b/,
  /^error: (test failed|failed to push)|^[#ℹ] fail [1-9]|found too many warnings|^\[ERROR\] Failed to execute .*(Compilation failure|test failures)/,
  // As `echo "exit: $?"` prints it.
  /^(exit|EXIT|Exit|rc|RC)([ _](code|CODE|status))?[=:] ?[1-9]\d*$/,
);
const PASSED =
  /^(--- )?(PASS(ED)?|OK|ok)\b|^[#ℹ] (pass \d|fail 0)|\b\d+ (tests? )?(passed|passing)\b|\b(0|[Nn]o) (issues|errors|problems)\b/;

/** The first that matches says where a failure lies. */
const SOURCES: readonly [Symptom["source"], RegExp][] = [
  [
    "passing",
    /api key|not (logged in|authenticated)|credentials|could not read (username|password)|\(publickey|\(sandbox\)|rate limit|\b(429|50[234])\b.*(too many|gateway|unavailable)|could not resolve host|temporary failure|keyboardinterrupt|^timed out$/i,
  ],
  [
    "test",
    anyOf(
      "i",
      FAILED_TEST,
      /assert|\bexpected\b.{0,200}\b(got|but|actual|received|to (be|equal))\b|\bgot\b.{0,200}\bwant/,
    ),
  ],
  [
    "environment",
    anyOf(
      "i",
      /command not found|: not found$|is not recognized as|executable file not found|spawn \S+ enoent|未找到命令|不是内部或外部命令/,
      /no module named|cannot find (module|package) ['"]?[^.'"/]|cannot load such file|cannot find -l|shared (librar|object)|could not find (gem|a version)|not installed/,
      /permission denied|\bE(ACCES|PERM|ADDRINUSE|CONNREFUSED|NOSPC|MFILE|RESOLVE)\b|already in use|connection refused|out of memory|read-only file/,
      /environment variable|not (configured|set)\b|misconfigured|no such (table|database)|(database|relation|role) \S+ does not exist/,
      /codec can't|\blocale\b|certificate|lock ?file|in sync|requires? \S+ (version|[>=\d])|unsupported (engine|version|platform)|externally.managed/,
      /\bES module|outside a module|\bERR_\w*(MODULE|ESM|EXTENSION|IMPORT)|\bEBADENGINE|\\r.: |bad interpreter/,
      /(unknown|unrecognized|invalid|illegal) (option|flag|command|argument)|missing script|no rule to make target/,
      /running scripts is disabled|not a valid statement separator/,
    ),
  ],
  [
    "slip",
    anyOf(
      "i",
      /\b(syntax|name|indentation|reference|parse) ?error|is not defined|cannot find (name|symbol)|error (TS|CS)\d|error\[E\d/,
      /\bcd:.* no such file|can't open file|\btypecheck\b/,
      /file or directory not found|pathspec .* did not match|^(nothing|no changes) (added )?to commit/,
    ),
  ],
];
/**
 * The separate failures that an output shows. `hasFailed` is the exit code's word, and `checksStyle` says that the
 * command is a linter or a formatter.
 */
export function symptomsIn(output: string, hasFailed: boolean, checksStyle = false): Symptom[] {
  const lines = linesOf(output)
    .map((line) => line.slice(0, LONGEST_LINE).trimEnd())
    .filter((line) => line !== "" && !HARMLESS.test(line.trim()));
  const causes = causesAmong(lines, hasFailed, checksStyle);
  const verdict = lines.find((line) => FAILED.test(line.trim())) ?? (hasFailed ? "It failed." : undefined);
  // `| tail` may have left nothing but the verdict. That is no pass, and nothing to learn from either.
  if (causes.length === 0) return verdict === undefined ? [] : [{ ...symptomOf(verdict), source: "passing" }];

  const symptoms = causes.slice(0, MOST_LINES).map((line) => symptomOf(line, checksStyle));
  return [...groupBy(symptoms, ({ key }) => key).values()].map(([first]) => first).slice(0, MOST_SYMPTOMS);
}

export function symptomOf(line: string, checksStyle = false): Symptom {
  const source = sourceOf(line, checksStyle);
  return { line, source, key: digest(samenessOf(line, source), 12) };
}

/** What a failure is counted under across sessions. There, modules that keep going missing are one problem. */
export function kindOf({ line, key, source }: Symptom): string {
  const message = source === "environment" && !signatureOf(line).isCommon ? messageIn(line) : undefined;
  return message === undefined ? key : digest(message, 12);
}

function samenessOf(line: string, source: Symptom["source"]): string {
  const rule = source === "convention" ? ruleOf(line).join(" ") : "";
  if (rule !== "") return rule;
  // Two assertions differ only in their names, and so do two missing modules.
  const namesMatter = ["test", "slip", "environment"].includes(source) || signatureOf(line).isCommon;
  return (namesMatter ? undefined : messageIn(line)) ?? parseLine(line).wording;
}

/** The lines that say why a run failed. */
function causesAmong(lines: readonly string[], hasFailed: boolean, checksStyle: boolean): string[] {
  const trimmed = lines.map((line) => line.trim());
  const hasVerdict = trimmed.some((line) => FAILED.test(line));
  const isStatement = (line: string): boolean =>
    STATEMENT.test(line) || (checksStyle && ruleOf(line).length > 0);
  const stated = trimmed.flatMap((line, index) => {
    if (ANNOUNCES_PANIC.test(line)) return trimmed[index + 1] ?? line;
    const isAside = isBackground(line) || FILLER.test(line) || /: (warning|note)\b/i.test(line);
    return isStatement(line) && !isAside ? line : [];
  });
  // The rest of npm's report goes on about the same failure.
  const npmsFirst = stated.find((line) => NPM_REPORT.test(line));
  const statements = stated.filter((line) => line === npmsFirst || !NPM_REPORT.test(line));
  // A test that passes may well print the errors that it provokes.
  if (!hasFailed && !hasVerdict && trimmed.some((line) => PASSED.test(line)))
    return statements.filter((line) => DIAGNOSTIC.test(line));

  const causes = statements.filter((line) => DIAGNOSTIC.test(line) || !FAILED.test(line));
  if (causes.length > 0 || !(hasFailed || hasVerdict)) return causes;
  // What is indented is quoted code, or a test's own output.
  const own = lines.filter(
    (line) =>
      /^\S/.test(line) &&
      !isBackground(line) &&
      !FILLER.test(line) &&
      !FAILED.test(line) &&
      !PASSED.test(line),
  );
  const lastWords = hasFailed ? own.at(-1) : undefined;
  const failedTests = trimmed.filter((line) => FAILED_TEST.test(line) && line !== "● Console");
  // A test's name tells two failures apart, where its file's does not.
  const failedTest = failedTests.find((line) => !/^FAIL \S+( \(.*\))?$/.test(line)) ?? failedTests[0];
  return distinct([failedTest ?? own.findLast(complains) ?? lastWords]);
}

function sourceOf(line: string, checksStyle: boolean): Symptom["source"] {
  const named = SOURCES.find(([, phrase]) => phrase.test(line))?.[0];
  if (!DIAGNOSTIC.test(line)) return named ?? (checksStyle ? "convention" : "unknown");
  // A rule's own message may speak of anything. A remark on a place that names no rule is the compiler's.
  const isCompilers = /\btypecheck\b|error (TS|CS)\d|\.pyi?:[\d:]+ error: /.test(line);
  if (!isCompilers && (ruleOf(line).length > 0 || LEADS_WITH_RULE.test(line))) return "convention";
  return /cannot find module|no such file|no required module|library stub/i.test(line)
    ? "environment"
    : "slip";
}
