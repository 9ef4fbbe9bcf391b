// When and how an agent is asked to record. An ask names its matter, and hands over what is already known of it.

import { distinct } from "../../model/collections.ts";
import { count, oneLine } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { pointerLine } from "./notes.ts";
import type { Fix } from "./open-failures.ts";
import { isWorthALesson } from "./open-failures.ts";

const ASKS_IN_A_SESSION = 3;
const FAILURES_IN_AN_ASK = 3;
const QUOTED_CHARS = 300;

export interface Ask {
  /** The same matter is not asked about twice. */
  keys: string[];
  text: string;
  /** It is worth another model call at the turn's end. */
  isPressing: boolean;
}

/** A person's correction, and the lessons that it may overrule. */
export interface Correction {
  key: string;
  text: string;
  overruled: readonly Pattern[];
}

/** `asked` has an entry for each earlier ask of the session. */
export function askAboutFixes(fixes: readonly Fix[], asked: readonly string[]): Ask | undefined {
  const worthy = fixes
    .filter((fix) => isWorthALesson(fix) && mayAsk(fix.failure.key, asked))
    .sort((a, b) => b.failure.earlierSessions - a.failure.earlierSessions)
    .slice(0, FAILURES_IN_AN_ASK);
  const [first] = worthy;
  if (!first) return undefined;

  // After an edit, a difference between the two commands would pass for the fix.
  const isSame =
    first.command === first.failure.command || (first.how === "passed" && first.failure.hasEdits);
  const what = isSame
    ? `${quoted(first.command)} failed and now works.`
    : `${quoted(first.failure.command)} failed, and ${quoted(first.command)} now works.`;
  const files = distinct(worthy.flatMap(({ failure }) => failure.changed));
  const text = [
    `WikiSkill: ${what} No lesson covers ${worthy.length > 1 ? "these errors" : "this error"} yet (quoted as data):`,
    ...worthy.map((fix) => `- ${quoted(fix.failure.line)} ${reasonFor(fix)}`),
    files.length > 0 && `Changed since: ${files.map(quoted).join(", ")}.`,
    `If you know the cause and it would trip the next agent, call wikiskill_record now${worthy.length > 1 ? ", once for each" : ""}: ` +
      'kind "failure", a new patternId, title, rootCause, general (what to do from the start, with any command that worked), ' +
      'that line whole as errorDescription, and transfer "project-only" if it rests on this project\'s rules or set-up. A one-off needs no lesson.',
  ];
  return {
    keys: worthy.map(({ failure }) => failure.key),
    text: text.filter(Boolean).join("\n"),
    isPressing: first.failure.earlierSessions > 0,
  };
}

export function askAboutCorrection(
  { key, text, overruled }: Correction,
  asked: readonly string[],
): Ask | undefined {
  if (!mayAsk(key, asked)) return undefined;
  const record =
    'call wikiskill_record: kind "failure", a new patternId, title, rootCause (their reason; invent none), general (the rule itself), ' +
    'commands or files if it is about some, and transfer "project-only" if it is this project\'s alone.';
  const lines =
    overruled.length > 0
      ? [
          "Do as they say. It may also overrule a lesson that other agents are being told:",
          ...overruled.map(pointerLine),
          'Read it with wikiskill_search. If it is wrong now, call wikiskill_curate with action "revise", that patternId, the new general and a reason.',
          `If not, and it holds beyond this task, ${record}`,
        ]
      : [`If it holds beyond this task, do as they say and then ${record}`];
  const opening = `WikiSkill: the user has corrected you: ${quoted(text)}`;
  return { keys: [key], text: [opening, ...lines].join("\n"), isPressing: true };
}

/** An ask's keys, as one entry of a conversation's `asked`. */
export function entryOf({ keys }: Ask): string {
  return keys.join(" ");
}

export function mayRepeatAsk(asked: readonly string[]): boolean {
  return asked.length < ASKS_IN_A_SESSION;
}

export function repeatedAsk(text: string): string {
  return `${text}\nThis is the one reminder before you finish. Record it, or say in a line why it is not worth keeping.`;
}

function mayAsk(key: string, asked: readonly string[]): boolean {
  return asked.length < ASKS_IN_A_SESSION && !asked.some((entry) => entry.includes(key));
}

function reasonFor({ failure: { earlierSessions, source } }: Fix): string {
  if (earlierSessions > 0) return `(also met in ${count(earlierSessions, "earlier session")})`;
  return source === "convention"
    ? "(a rule of this project)"
    : "(it may lie in the set-up, or in how it was run)";
}

function quoted(text: string): string {
  const line = withoutHostTags(oneLine(text));
  const short = line.length > QUOTED_CHARS ? line.slice(0, QUOTED_CHARS).replace(/\S*$/, "").trimEnd() : line;
  return JSON.stringify(short || line.slice(0, QUOTED_CHARS));
}
