import type { HookedAgent } from "../../model/agents.ts";
import { distinct, groupBy } from "../../model/collections.ts";
import type { MinedFailure } from "../../model/learning.ts";
import type { ToolCall } from "../../model/session-events.ts";
import type { Recurrence, Sighted } from "../../rules/mining/recurrences.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import type { PlacedSession } from "./past-sessions.ts";
import type { Transcript } from "./transcripts.ts";
import { stepsIn } from "./transcripts.ts";

const ERROR_CHARS = 400;
const FIXES_KEPT = 3;
const OCCURRENCES_KEPT = 3;
const PROJECTS_KEPT = 50;
/** So much is read of what followed a failure that was never fixed. */
const CALLS_AFTER_UNFIXED = 10;

export interface Sighting extends Sighted {
  session: PlacedSession;
  transcript: Transcript;
}

/** One time that a failure was met, with the origins of its session. */
export interface Occurrence {
  agent: HookedAgent;
  session: string;
  cwd: string;
  otherFolders: string[];
  provider?: string;
  model?: string;
  isFixed: boolean;
  /** The calls from the one that failed to the one that passed. They are not redacted. */
  readPassage(): Promise<ToolCall[]>;
}

export interface Candidate extends MinedFailure {
  /** From separate sessions, those with the shortest way to a fix first. */
  occurrences: Occurrence[];
}

/** What may be shown and saved of a recurrence. */
export async function describe(
  { sightings, sessions }: Recurrence<Sighting>,
  redactor: Redactor,
): Promise<MinedFailure> {
  const fixed = quickestFirst(sightings).filter(({ episode }) => episode.fix);
  const alike = [...groupBy(fixed, ({ episode }) => episode.fix?.steps.join("\n")).values()];
  const examples = alike
    .sort((a, b) => b.length - a.length)
    .slice(0, FIXES_KEPT)
    .map(([first]) => first);
  // The error is quoted from the session that gave the first fix, so that the two name the same things.
  const [{ episode, session } = sightings[0]] = examples;
  const clean = (steps: string[] = []): Promise<string[]> =>
    Promise.all(steps.map((step) => redactor.text(step)));
  return {
    signature: sightings[0].episode.key,
    action: await redactor.text(episode.action),
    error: (await redactor.text(episode.line)).slice(0, ERROR_CHARS),
    sessions,
    agents: distinct(sightings.map((each) => each.session.agent)).sort(),
    projects: distinct(sightings.map((each) => each.session.project)).slice(0, PROJECTS_KEPT),
    isPrivate: session.isPrivate,
    fixes: await Promise.all(examples.map((each) => clean(each.episode.fix?.steps))),
  };
}

export function occurrencesOf({ sightings }: Recurrence<Sighting>): Occurrence[] {
  const bySession = groupBy(quickestFirst(sightings), ({ sessionNumber }) => sessionNumber);
  return [...bySession.values()].slice(0, OCCURRENCES_KEPT).map(([sighting]) => {
    const { agent, id, cwd, origins, provider, model } = sighting.session;
    return {
      agent,
      session: id,
      cwd,
      otherFolders: origins,
      provider,
      model,
      isFixed: sighting.episode.fix !== undefined,
      readPassage: () => passageOf(sighting),
    };
  });
}

function quickestFirst(sightings: readonly Sighting[]): Sighting[] {
  const callsTaken = ({ episode: { from, fix } }: Sighting): number =>
    fix ? fix.to - from : Number.MAX_VALUE;
  return sightings.toSorted((a, b) => callsTaken(a) - callsTaken(b));
}

/** It is read again when it is wanted, since all passages together would not fit in memory. */
async function passageOf({ transcript, episode: { from, fix } }: Sighting): Promise<ToolCall[]> {
  const to = fix?.to ?? from + CALLS_AFTER_UNFIXED;
  const passage: ToolCall[] = [];
  let number = 0;
  for await (const { call } of stepsIn(transcript)) {
    if (number >= from) passage.push(call);
    if (++number > to) break;
  }
  return passage;
}
