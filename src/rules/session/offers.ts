// What one agent is told in a session, after its briefing. Each lesson comes once, and within a budget.
import { distinct, groupBy } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { AgentState } from "../../model/session.ts";
import type { Preferences } from "../../model/settings.ts";
import { MOST_POINTERS } from "../search/request.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { FoundLesson, PointerOccasion } from "./notes.ts";
import { framedNote, lessonLines, pointersNote } from "./notes.ts";

const NOTES_IN_A_SESSION = 10;
const NOTE_BYTES_IN_A_SESSION = 6000;
const POINTERS_IN_A_SESSION = 25;

export interface Offer {
  state: AgentState;
  text: string;
  patternIds: string[];
}

/** A lesson that was told already takes no place, so it cannot hide the next. */
export function offerNotes(state: AgentState, found: readonly FoundLesson[], now: number): Offer {
  let room = NOTE_BYTES_IN_A_SESSION - state.recallBytes;
  const places = room > 0 ? NOTES_IN_A_SESSION - state.recalled.length : 0;
  const fresh = [...groupBy(found, ({ pattern }) => pattern.id).values()]
    .map(([first]) => first)
    .filter(({ pattern }) => !state.recalled.includes(pattern.id))
    .slice(0, places);

  const lessons = fresh.map((lesson) => {
    const lines = lessonLines(lesson, now, room);
    room -= Buffer.byteLength(lines);
    return { id: lesson.pattern.id, occasion: lesson.occasion, lines };
  });
  const text = [...groupBy(lessons, ({ occasion }) => occasion)]
    .map(([occasion, alike]) => framedNote(occasion, alike))
    .join("\n");
  const patternIds = lessons.map(({ id }) => id);
  const recalled = [...state.recalled, ...patternIds];
  return {
    state: { ...state, recalled, recallBytes: state.recallBytes + Buffer.byteLength(text) },
    text,
    patternIds,
  };
}

/** Leaves out what the agent has been told already, in its briefing too. A pointer uses up no note. */
export function offerPointers(
  state: AgentState,
  patterns: readonly Pattern[],
  occasion: PointerOccasion,
): Offer {
  const told = new Set([...state.pointed, ...state.recalled, ...state.forewarned]);
  const fresh = [...new Map(patterns.map((pattern) => [pattern.id, pattern])).values()]
    .filter(({ id }) => !told.has(id))
    .slice(0, Math.min(MOST_POINTERS, POINTERS_IN_A_SESSION - state.pointed.length));
  const patternIds = fresh.map(({ id }) => id);
  const forewarned =
    occasion === "failure" ? state.forewarned : distinct([...state.forewarned, ...patternIds]);
  return {
    state: { ...state, pointed: [...state.pointed, ...patternIds], forewarned },
    text: fresh.length > 0 ? pointersNote(fresh, occasion) : "",
    patternIds,
  };
}

/** Undefined if no control group is drawn. The draw follows from the root session's id, so a resumed session keeps its side. */
export function isHeldOut({ holdout, trackSessions }: Preferences, rootSession = ""): boolean | undefined {
  if (holdout === 0 || !trackSessions) return undefined;
  const draw = Number.parseInt(digest(rootSession, 8), 16) / 2 ** 32;
  return draw < holdout;
}
