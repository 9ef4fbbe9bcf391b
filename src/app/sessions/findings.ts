// Looks up what bears on an event. It changes no conversation: rules/session/reply.ts decides what is told.

import { relative, resolve } from "node:path";
import { distinct } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { AgentState, Signal, Symptom } from "../../model/session.ts";
import type { ToolCall } from "../../model/session-events.ts";
import { isSmallTalk } from "../../rules/search/request.ts";
import { warnsOf } from "../../rules/session/command-warnings.ts";
import type { SimpleCommand } from "../../rules/session/commands.ts";
import { programOf } from "../../rules/session/commands.ts";
import { isCorrection, isLastingCorrection } from "../../rules/session/corrections.ts";
import type { Findings } from "../../rules/session/findings.ts";
import type { FoundLesson, NoteOccasion } from "../../rules/session/notes.ts";
import { observe } from "../../rules/session/observation.ts";
import type { MetFailure } from "../../rules/session/open-failures.ts";
import { hasOpened } from "../../rules/session/state.ts";
import { symptomOf, symptomsIn } from "../../rules/session/symptoms.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import type { Hit, Pattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import { requestOf } from "../lessons/read.ts";
import { stalenessFor } from "../lessons/staleness.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { askForNeighbours, PATIENCE_MS } from "../meaning/ask.ts";
import { earlierSessionsOf } from "./repeated-failures.ts";

/** More than this could not be read in the time that an agent waits. */
const OUTPUT_CHARS = 4_000_000;
/** Far more than is kept, so that no secret in it has lost its name. */
const REDACTED_CHARS = 16_000;
const LINE_CHARS = 400;
const OVERRULED_SHOWN = 3;
const CANDIDATES_FOR_OVERRULED = 5;

/** Where, and for whom, an event is looked up. */
export interface Search {
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">;
  caller: Caller;
  state: AgentState;
  library: Library;
  isTrial?: boolean;
}

/** The hits stand beside the findings for a trial, which shows why each lesson came. */
export type Found = Findings & { hits?: Hit[] };

export async function findForRequest(
  search: Search,
  whole: string,
  paths: readonly string[] = [],
): Promise<Found> {
  const { machine, caller, state, library } = search;
  const text = bothEnds(whole, OUTPUT_CHARS);
  const corrects = isLastingCorrection(text, state.hasActed);
  const said = corrects || isCorrection(text) ? await redacted(machine, text) : undefined;
  const signal: Signal | undefined = said === undefined ? undefined : { kind: "user-correction", text: said };
  if (paths.length === 0 && !corrects && isSmallTalk(text)) return { signal };

  const waitForNeighbours = await askForNeighbours(machine, text);
  const known = library.recallAll(text);
  const request = await requestOf(machine, caller, text, paths);
  const resemblances = library.resemblancesTo(request);
  const neighbours = await waitForNeighbours(search.isTrial ? PATIENCE_MS.search : PATIENCE_MS.event);
  const likely = library.pointersFor({ ...request, neighbours }, resemblances);
  // A lesson that a person has just overruled is not advised again.
  if (corrects && said !== undefined) {
    const overruled = overruledBy(search, text, [...known, ...likely]);
    return { signal, correction: { key: digest(text, 12), text: said, overruled } };
  }
  return {
    signal,
    lessons: await lessonsOf(search, patternsOf(known), "failure"),
    pointers: { patterns: patternsOf(likely), occasion: text === "" ? "file" : "request" },
    hits: [...known, ...likely],
  };
}

export async function findForCall(search: Search, call: ToolCall, cwd: string): Promise<Found> {
  const { machine, caller, state, library } = search;
  const seen = observe({ ...call, output: bothEnds(call.output, OUTPUT_CHARS) });
  const known = seen.searched === "" ? [] : library.recallAll(seen.searched);
  const unknown = await Promise.all(
    seen.symptoms
      .filter((symptom) => !isAmong(known, symptom, library))
      .map(async (symptom) => ({ ...symptom, line: await redactedLine(machine, symptom.line) })),
  );
  const met: MetFailure[] = [
    ...known.map(({ pattern }) => knownFailure(pattern)),
    ...unknown.map((symptom) => ({
      ...symptom,
      earlierSessions: earlierSessionsOf(machine, caller, symptom),
    })),
  ];

  const files = seen.files.map((path) => (path.startsWith("~") ? path : resolve(cwd, path)));
  const unopened = files.filter((path) => !hasOpened(state, path));
  const aboutFiles =
    unopened.length > 0 ? library.pointersFor(await requestOf(machine, caller, "", unopened)) : [];

  const mayHaveLesson = unknown.some(({ source }) => source !== "test" && source !== "passing");
  const alike = mayHaveLesson ? library.resembling(seen.searched) : [];

  const isFollowed = met.length > 0 || state.open.length > 0;
  const changed =
    seen.isEdit && isFollowed ? (call.files ?? []).map((path) => relative(cwd, resolve(cwd, path))) : [];
  const command =
    call.command !== undefined && isFollowed ? await redacted(machine, call.command) : call.command;
  return {
    lessons: [
      ...(await lessonsOf(search, patternsOf(known), "failure")),
      ...(await lessonsOf(search, lessonsAbout(seen.commands, library), "command")),
    ],
    pointers: {
      patterns: patternsOf([...alike, ...aboutFiles]),
      occasion: alike.length > 0 ? "failure" : "file",
    },
    wordings: wordingsOf(alike, unknown, library),
    files,
    step: {
      command,
      met,
      hasPassed: seen.hasPassed && known.length === 0,
      isEdit: seen.isEdit,
      changed: await Promise.all(changed.map((path) => redactedLine(machine, path))),
    },
    signal: signalOf(actionOf({ ...call, command }), met),
    hits: [...known, ...alike, ...aboutFiles],
  };
}

/** The tool, with the program that it ran. */
export function actionOf({ tool, command = "" }: Pick<ToolCall, "tool" | "command">): string {
  return distinct([tool, programOf(command)]).join(" ");
}

/** It may be saved, so it is redacted before it is shortened. */
export function redacted({ identity }: Needs<"identity">, text: string): Promise<string> {
  return identity.redactor().text(bothEnds(text, REDACTED_CHARS));
}

async function redactedLine(machine: Needs<"identity">, line: string): Promise<string> {
  return (await redacted(machine, line)).slice(0, LINE_CHARS);
}

function patternsOf(hits: readonly Hit[]): Pattern[] {
  return hits.map(({ pattern }) => pattern);
}

async function lessonsOf(
  { machine, caller, state }: Search,
  patterns: readonly Pattern[],
  occasion: NoteOccasion,
): Promise<FoundLesson[]> {
  const untold = patterns.filter(({ id }) => !state.recalled.includes(id));
  const stale = untold.length > 0 ? await (await stalenessFor(machine, caller)).among(untold) : [];
  return untold.map((pattern) => ({ pattern, occasion, isStale: stale.includes(pattern) }));
}

function lessonsAbout(script: readonly SimpleCommand[], library: Library): Pattern[] {
  return distinct(script.map(({ program }) => program))
    .flatMap((program) => library.aboutCommand(program, (start) => warnsOf({ commands: [start] }, script)))
    .filter((pattern) => warnsOf(pattern, script));
}

/** Whether a line is one of the known failures: alone, or as a part of a longer recorded error. */
function isAmong(known: readonly Hit[], { line, key, source }: Symptom, library: Library): boolean {
  if (known.length === 0) return false;
  // One failure often takes several lines. Only a broken rule or a missing thing is clearly another.
  if (source !== "convention" && source !== "environment") return true;
  const recorded = known.flatMap(({ pattern }) => pattern.errors).flatMap((error) => symptomsIn(error, true));
  return library.recall(line) !== undefined || recorded.some((symptom) => symptom.key === key);
}

/** For each lesson that a failure only resembles, the line that does. */
function wordingsOf(
  alike: readonly Hit[],
  symptoms: readonly Symptom[],
  library: Library,
): Record<string, string> {
  const resembles = (line: string, id: string): boolean =>
    symptoms.length === 1 || library.resembling(line).some(({ pattern }) => pattern.id === id);
  return Object.fromEntries(
    alike.flatMap(({ pattern: { id } }) => {
      const symptom = symptoms.find(({ line }) => resembles(line, id));
      return symptom ? [[id, symptom.line]] : [];
    }),
  );
}

function knownFailure({ id, errors: [error = ""] }: Pattern): MetFailure {
  return { key: id, patternId: id, line: "", source: symptomOf(error).source, earlierSessions: 0 };
}

function signalOf(action: string, met: readonly MetFailure[]): Signal | undefined {
  if (met.length === 0) return undefined;
  const lines = met.map(({ patternId, line }) => (patternId ? `the known failure ${patternId}` : line));
  const hasUnknown = met.some(({ patternId }) => patternId === undefined);
  return { kind: "tool-failure", text: `${hasUnknown ? `${action}: ` : ""}${lines.join("; ")}` };
}

/** The lessons that the correction is about. One that this agent was told needs fewer words in common. */
function overruledBy({ state, library }: Search, text: string, likely: readonly Hit[]): Pattern[] {
  const told = [...state.recalled, ...state.forewarned, ...state.pointed];
  const followed = library
    .search(text, CANDIDATES_FOR_OVERRULED)
    .filter(({ pattern }) => told.includes(pattern.id));
  const ids = distinct([...likely, ...followed.slice(0, 1)].map(({ pattern }) => pattern.id));
  return ids.slice(0, OVERRULED_SHOWN).flatMap((id) => library.find(id) ?? []);
}
