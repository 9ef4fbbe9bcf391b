// What the reviewer costs, for a person who is asked to agree to it.

import { figure } from "../../model/text.ts";

/** Logs and code make shorter tokens than prose does. */
const CHARS_IN_A_TOKEN = 3.5;
/** The role, the tools' definitions, and what an agent adds to them. */
const FIXED_CHARS = 12_000;
/** A search, a record and the last word. Each sends the task again. */
const REQUESTS = 4;
const USUAL_TASK_CHARS = 5000;

/** Roughly, and before a provider's cache makes the repeated part cheaper. */
export function tokensFor(taskChars = USUAL_TASK_CHARS): number {
  return Math.round((REQUESTS * (FIXED_CHARS + taskChars)) / CHARS_IN_A_TOKEN);
}

export function roughly(tokens: number): string {
  return `about ${figure(Number(tokens.toPrecision(2)))} tokens`;
}
