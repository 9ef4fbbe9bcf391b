// Follows each failure of a session until the agent has got past it.

import { distinct } from "../../model/collections.ts";
import type { OpenFailure, Symptom } from "../../model/session.ts";
import type { SimpleCommand } from "./commands.ts";
import { commandsIn, onlyAsks, operandsOf, runsSomething } from "./commands.ts";

const FAILURES_FOLLOWED = 20;
/** A pass that comes later than this has little to do with the failure. */
const CALLS_FOLLOWED = 200;
const FILES_KEPT = 5;
const COMMAND_CHARS = 300;
const OPERAND_CHARS = 80;

/** With no task named, these do one thing of their own, and not all the tasks. */
const NEEDS_A_TASK = /^(make|just|rake|task|p?npm|yarn)( run)?$/;
const RUNS_TASKS = /^(run|exec)$/;
const PREPARES = /^(install|i|add|get|sync|ci|update|upgrade|show|list|ls|view|why|info|venv|init)$/;
/** Two commands that are named for the same purpose can stand in for each other. */
const PURPOSES = [
  /test|spec\b|jest|mocha/,
  /lint|ruff|flake8|clippy/,
  /fmt|format|prettier/,
  /build|compile/,
];

export type MetFailure = Symptom & Pick<OpenFailure, "patternId" | "earlierSessions">;

/** One tool call, as far as it bears on failures. Whatever of it is kept must be redacted first. */
export interface Step {
  /** Absent for a tool that is no shell. */
  command?: string;
  met: readonly MetFailure[];
  hasPassed: boolean;
  isEdit: boolean;
  changed: readonly string[];
}

export interface Fix {
  failure: OpenFailure;
  /** The command that passed. */
  command: string;
  /** `replaced`: it is another command than the one that failed. */
  how: "passed" | "replaced";
}

export interface Followed {
  open: OpenFailure[];
  /** The failures that this step is the first to show. */
  opened: OpenFailure[];
  fixes: Fix[];
}

export function followFailures(before: readonly OpenFailure[], step: Step): Followed {
  const { command = "", hasPassed, isEdit, changed } = step;
  const met = step.command === undefined ? [] : step.met;
  const checks = before.length + met.length > 0 ? checksIn(command) : [];
  const onlyReads = checks.length > 0 && !commandsIn(command).some(runsSomething);
  const shortCommand = gistOf(command);
  const open: OpenFailure[] = [];
  const fixes: Fix[] = [];

  for (const earlier of before) {
    const failure = {
      ...earlier,
      calls: earlier.calls + 1,
      hasEdits: earlier.hasEdits || isEdit,
      changed: distinct([...earlier.changed, ...changed]).slice(0, FILES_KEPT),
    };
    const recurs = met.some(({ key }) => key === failure.key);
    const how = hasPassed ? howMended(failure, checks, onlyReads) : undefined;
    if (how) fixes.push({ failure, command: shortCommand, how });
    else if (recurs) open.push({ ...failure, checks: suspectsAfterRecurring(failure, checks) });
    else if (failure.calls < CALLS_FOLLOWED) open.push(hasPassed ? withoutPassed(failure, checks) : failure);
  }

  const opened = met
    .filter(({ key }) => !before.some((failure) => failure.key === key))
    .map((failure) => ({
      ...failure,
      command: shortCommand,
      checks: suspectsAmong(checks, failure),
      calls: 0,
      hasEdits: false,
      changed: [],
    }));
  return { open: [...open, ...opened].slice(-FAILURES_FOLLOWED), opened, fixes };
}

/** Whether a failure that the agent has got past is likely to meet another. */
export function isWorthALesson({ failure }: Fix): boolean {
  const { patternId, source, earlierSessions, hasEdits, isJudged } = failure;
  if (patternId !== undefined || isJudged) return false;
  switch (source) {
    case "environment":
    case "convention":
      return true;
    case "test":
    case "slip":
      return earlierSessions > 0;
    case "unknown":
      // If no change to the code mended it, the fault was in how it was run.
      return earlierSessions > 0 || !hasEdits;
    case "passing":
      return false;
  }
}

/** What a script tries, each as a program and its operands. Options and filters do not make it another check. */
function checksIn(script: string): string[][] {
  const commands = commandsIn(script).filter(({ program }) => program !== "");
  const runs = commands.filter(runsSomething);
  return (runs.length > 0 ? runs : commands.slice(-1)).filter((command) => !onlyAsks(command)).map(checkOf);
}

function checkOf(command: SimpleCommand): string[] {
  const operands = operandsOf(command).map((word) => word.replace(/^\.\//, "").slice(0, OPERAND_CHARS));
  return [command.program, ...(command.hasInlineInput ? ["<<"] : []), ...operands];
}

/** Of several checks in one command, the failure's own words, or its kind, may tell which it came from. */
function suspectsAmong(checks: string[][], { line, source }: Symptom): string[][] {
  const isLinter = (check: string[]): boolean => PURPOSES[1]?.test(check.join(" ")) === true;
  const isNamed = (check: string[]): boolean => line.split(/[\s:'"/]+/).includes(check[0] ?? "");
  const suspects = checks.filter(source === "convention" ? isLinter : isNamed);
  return suspects.length > 0 ? suspects : checks;
}

function suspectsAfterRecurring(failure: OpenFailure, checks: string[][]): string[][] {
  const inBoth = failure.checks.filter((failed) => checks.some((check) => covers(check, failed)));
  return inBoth.length > 0 ? inBoth : suspectsAmong(checks, failure);
}

function withoutPassed(failure: OpenFailure, passed: readonly string[][]): OpenFailure {
  const checks = failure.checks.filter((failed) => !passed.some((check) => covers(check, failed)));
  return { ...failure, checks };
}

function howMended(
  failure: OpenFailure,
  passed: readonly string[][],
  onlyReads: boolean,
): Fix["how"] | undefined {
  if (failure.checks.length === 0) return undefined;
  const left = withoutPassed(failure, passed).checks;
  if (left.length === 0) return "passed";
  if (onlyReads) return undefined;
  // Where the fault may lie in the code, another command's passing says nothing about it.
  if (failure.source !== "environment" && failure.source !== "convention") return undefined;
  return left.every((failed) => passed.some((check) => standsIn(check, failed))) ? "replaced" : undefined;
}

/** The same check, or a wider one: `pytest` covers `pytest tests/a.py`, and `go test ./...` covers `go test ./cmd`. */
function covers(
  [program, ...operands]: readonly string[],
  [failedProgram, ...failed]: readonly string[],
): boolean {
  if (program !== failedProgram || operands.length > failed.length) return false;
  if (operands.length < failed.length && NEEDS_A_TASK.test([program, ...operands].join(" "))) return false;
  const folderOf = (operand: string): string => operand.replace(/\.{1,3}$/, "").replace(/(?<=[^/])$/, "/");
  return operands.every(
    (operand, index) => operand === failed[index] || `${failed[index]}/`.startsWith(folderOf(operand)),
  );
}

/** Another way to run the same thing: `python3 x.py` for `python x.py`, or `bin/test` for `python -m pytest`. */
function standsIn(check: readonly string[], failed: readonly string[]): boolean {
  const [program, first = "", ...rest] = check;
  const [failedProgram, ...failedOperands] = failed;
  const prepares = (words: readonly string[]): boolean =>
    words.slice(1, 3).some((word) => PREPARES.test(word));
  const isSameTool =
    program === failedProgram && first === (failedOperands[0] ?? "") && !RUNS_TASKS.test(first);
  // Installing what is missing does not yet show that it works.
  if (isSameTool || prepares(check) !== prepares(failed)) return false;
  // These are given the names of tests and of scripts, and run none.
  if ((program === "git" || program === "chmod") && program !== failedProgram) return false;

  const operands = [first, ...rest];
  const keepsItsWords = [failed, failedOperands].some(
    (words) => words.length > 0 && words.every((word) => operands.includes(word)),
  );
  const sharesFile = failedOperands.some(
    (operand) => /\/|\.\w+$/.test(operand) && operands.includes(operand),
  );
  const purpose = purposeOf(failed);
  if (purpose !== undefined) return purpose === purposeOf(check);
  return keepsItsWords || (sharesFile && program !== "git");
}

/** It shows in the program, its subcommands or its script. The name of a file that it is given says nothing. */
function purposeOf([program = "", first = "", second = ""]: readonly string[]): RegExp | undefined {
  const isInlineCode = first.includes(" ");
  const script = isInlineCode ? "" : first.replace(/^.*\//, "");
  const naming = [program, script, /[./]/.test(second) ? "" : second].join(" ");
  return PURPOSES.find((purpose) => purpose.test(naming));
}

/** A command that writes a file first ends in what it tries. */
function gistOf(script: string): string {
  const line = script.trim().split("\n").at(-1) ?? "";
  const gist = /^\w+$/.test(line) || line.length < 3 ? (script.trim().split("\n")[0] ?? "") : line;
  return gist.length > COMMAND_CHARS ? `${gist.slice(0, COMMAND_CHARS)}…` : gist;
}
