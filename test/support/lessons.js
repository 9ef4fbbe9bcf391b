import { readFileSync } from "node:fs";
import { join } from "node:path";
import { FIXTURES } from "./programs.js";

export const SKILL = "wikiskill-stale-lockfile";

export function lesson(fields) {
  return {
    patternId: "stale-lockfile",
    kind: "failure",
    title: "npm ci rejects the lockfile",
    rootCause: "package.json was edited by hand, so the two files disagree.",
    general: "Change dependencies through the package manager.",
    ...fields,
  };
}

export function agains(patternId, sessions, prefix = "session") {
  return Array.from({ length: sessions }, (_, index) => ({
    patternId,
    again: true,
    sessionId: `${prefix}-${index}`,
  }));
}

/** 18 kinds of real failure, each with six outputs. */
export function failureKinds(file = join(FIXTURES, "errors.jsonl")) {
  return readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function lessonOf({ patternId, title, rootCause, general, failures }, index = 0) {
  return { patternId, kind: "failure", title, rootCause, general, errorDescription: failures[index].output };
}

/** 23 lessons in 19 patterns, of which only stale-lockfile has the evidence for a skill. */
export function passingTheGate(fields) {
  return [
    lesson({ sessionId: "first", ...fields }),
    ...agains("stale-lockfile", 4),
    ...failureKinds().map((kind) => lessonOf(kind)),
  ];
}

export function skillFile(name, body = "Do the careful thing.") {
  return `---\nname: ${name}\ndescription: A skill for tests\n---\n\n${body}\n`;
}

/** Plain text in which Markdown would see emphasis, escapes, links or entities. */
export const EXACT_FIXES = [
  "Add __init__.py beside __main__.py, and call __repr__ there",
  "Lint src/**/*.py and tests/**/*.py, but not **/node_modules/**",
  "Remove *.pyc and *.pyo, and find . -name '*test*' too",
  "Open \\\\server\\share\\_work and C:\\Users\\.cache\\*.tmp",
  "Match ^\\d+\\.\\d+\\[x\\]$ with grep -E 'a\\|b'",
  "Call handlers[0](event) with 2*3*4, f(*args, **kwargs) and _private_",
  "Copy ~/a to ~/b, write &amp; for &, and return List<String> from $HOME or $PWD",
];
