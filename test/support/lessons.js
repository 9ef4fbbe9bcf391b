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
