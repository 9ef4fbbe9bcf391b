// Which matters of a session went unrecorded, and which of its moments the reviewer must read to judge them.

import type { Matter, Moment } from "../../model/reflection.ts";
import { count } from "../../model/text.ts";
import { around, bothEnds } from "../session/trajectory.ts";

/** A record that comes later than this after a fix is about something else. */
const MOMENTS_TO_ANSWER = 5;
/** Of the moments between a failure and its fix, or on each side of a correction. */
const MOMENTS_SHOWN = 12;
const WHOLE_CHARS = 2400;
const BRIEF_CHARS = 400;

/** A matter, and the place of the moment that raised it. */
export interface Raised {
  matter: Matter;
  at: number;
}

/** The matters from `start` on that the agent has not answered with a record of its own, each once. */
export function unrecordedIn(moments: readonly Moment[], start: number): Raised[] {
  const unrecorded = new Map<string, Raised>();
  for (const [at, { raised = [] }] of moments.entries())
    for (const matter of at < start ? [] : raised) {
      if (isAnswered(moments, { matter, at })) unrecorded.delete(matter.key);
      else if (!unrecorded.has(matter.key)) unrecorded.set(matter.key, { matter, at });
    }
  return [...unrecorded.values()];
}

/** An agent does as a person says before it records that, so a correction may be answered until the next matter or request. */
function isAnswered(moments: readonly Moment[], { matter, at }: Raised): boolean {
  const later = moments.slice(at + 1, matter.kind === "failure" ? at + 1 + MOMENTS_TO_ANSWER : undefined);
  return (
    later.find(({ kind, raised }) => kind === "recorded" || kind === "user" || raised?.length)?.kind ===
    "recorded"
  );
}

/** The passages about these matters, in their order, in at most `limit` characters. */
export function passagesAbout(moments: readonly Moment[], raised: readonly Raised[], limit: number): string {
  const shown = new Map<number, string>();
  const sights = raised.map((each) => ({ ...sightOf(moments, each), line: each.matter.text }));
  for (const [place, moment] of moments.entries()) {
    const needing = sights.find(({ whole }) => whole.includes(place));
    if (needing) shown.set(place, textOf(moment, WHOLE_CHARS, needing.line));
    else if (sights.some(({ brief }) => brief.includes(place)))
      shown.set(place, textOf(moment, moment.isEdit ? 2 * BRIEF_CHARS : BRIEF_CHARS));
  }

  const parts: string[] = [];
  let previous: number | undefined;
  for (const [place, text] of shown) {
    const skipped = previous === undefined ? 0 : place - previous - 1;
    if (skipped > 0) parts.push(`[… ${count(skipped, "step")} left out …]\n`);
    parts.push(text);
    previous = place;
  }
  return bothEnds(parts.join(""), limit);
}

/** For a reflection that was asked for. */
export function everythingIn(moments: readonly Moment[]): string {
  return moments.map((moment) => textOf(moment, WHOLE_CHARS)).join("");
}

/** The places of the moments to show whole, and of those to show in brief. */
function sightOf(moments: readonly Moment[], { matter, at }: Raised): { whole: number[]; brief: number[] } {
  const placesOf = (isWanted: (moment: Moment, place: number) => boolean): number[] =>
    moments.flatMap((moment, place) => (isWanted(moment, place) ? [place] : []));
  const own = placesOf(({ agent, text }) => agent === moments[at]?.agent && text !== "");
  const nextRequest = placesOf(({ kind }, place) => kind === "user" && place > at)[0] ?? moments.length;
  const request = placesOf(({ kind }, place) => kind === "user" && place < at).slice(-1);
  // An agent often names the cause only when it reports.
  const report = placesOf(
    ({ kind, text }, place) =>
      /assistant|turn-end/.test(kind) && text !== "" && place > at && place < nextRequest,
  ).slice(-1);

  if (matter.kind === "correction") {
    const before = own.filter((place) => place < at).slice(-MOMENTS_SHOWN / 2);
    const after = own.filter((place) => place > at && place < nextRequest).slice(0, MOMENTS_SHOWN / 2);
    return { whole: [at, ...report], brief: [...request, ...before, ...after] };
  }
  const failures = own.filter((place) => place < at && moments[place]?.met?.includes(matter.key));
  const [first = at] = failures;
  const last = failures.at(-1) ?? at;
  // What mended it came after the last failure, and most likely at once or at the very end.
  const tried = own.filter((place) => place > first && place <= last).slice(-MOMENTS_SHOWN / 3);
  const mending = own.filter((place) => place > last && place < at);
  const ends = [...mending.slice(0, MOMENTS_SHOWN / 2), ...mending.slice(-MOMENTS_SHOWN / 2)];
  return { whole: [first, ...report], brief: [...request, ...tried, ...ends, at] };
}

function textOf({ kind, text, result, hasFailed }: Moment, limit: number, line = ""): string {
  if (text === "") return "";
  const speaker = kind === "call" ? "tool call" : kind === "user" ? "user" : "assistant";
  const said = `[${speaker}] ${bothEnds(text, limit).trim()}\n`;
  if (!result?.trim() && !hasFailed) return said;
  return `${said}[tool ${hasFailed ? "failure" : "result"}] ${around(result ?? "", line, limit).trim()}\n`;
}
