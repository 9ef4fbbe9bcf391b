import { distinct } from "../../model/collections.ts";
import { UNDATED } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import type { Tally } from "../../model/usage.ts";
import type { Moves } from "../../rules/learn/freshness.ts";
import { formerPathsOf, hasExpired } from "../../rules/learn/freshness.ts";
import { rivalsOf } from "../../rules/learn/methods.ts";
import { filesNamedIn } from "../../rules/search/files.ts";
import type { UserRequest } from "../../rules/search/request.ts";
import type { Briefing } from "../../rules/session/brief.ts";
import { composeBriefing } from "../../rules/session/brief.ts";
import { traitsOf } from "../../rules/session/stacks.ts";
import type { Hit, Pattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import { fileMovesOf } from "../../store/file-moves.ts";
import { today } from "../../system/clock.ts";
import { readTraits } from "../../system/project-traits.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { neighboursOf, shortfallOf } from "../meaning/ask.ts";
import { pathInProject } from "./project-files.ts";
import { meetingsIn } from "./recurrence.ts";
import { Staleness, stalenessFor } from "./staleness.ts";
import { votesLookup } from "./votes.ts";

// What an agent may ask of the wiki. Each answer says when it may be stale.

export interface SearchResult {
  patternId: string;
  title: string;
  score: number;
  rootCause?: string;
  general?: string;
  when?: string;
  evidence: number;
  complete: boolean;
  /** Why it was found. */
  why: string;
  /** When it was last recorded. Absent for an undated note. */
  lastAt?: string;
  /** The newest different fix, while nobody has said which holds. */
  disputedBy?: { general: string; at: string };
  expires?: string;
  /** Its last day has passed; the files that it is about have gone from this project. Absent unless true. */
  expired?: true;
  stale?: true;
  /** Absent while there are none. */
  votes?: Tally;
}

export interface Results {
  ok: true;
  results: SearchResult[];
  warnings: string[];
}

export const DEFAULT_SEARCH_LIMIT = 5;
const NAMING_CHARS = 4000;

export function toSearchResult({ pattern, score, why, rivals }: Hit): SearchResult {
  const { id, title, rootCause, general, when, evidence, complete, lastAt, expires } = pattern;
  const [rival] = rivals ?? rivalsOf(pattern);
  return {
    patternId: id,
    title,
    score: Number(score.toPrecision(3)),
    rootCause,
    general,
    when,
    evidence,
    complete,
    why: why(),
    disputedBy: rival?.general ? { general: rival.general, at: rival.at } : undefined,
    expires,
    lastAt: lastAt === UNDATED ? undefined : lastAt,
  };
}

export async function search(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
  query: string,
  limit = DEFAULT_SEARCH_LIMIT,
): Promise<Results> {
  const [library, neighbours] = await Promise.all([
    machine.knowledge.libraryFor(caller),
    neighboursOf(machine, query),
  ]);
  const hits = library.search(query, limit, neighbours);
  const found = await resultsOf(machine, caller, hits);
  const shortfall = shortfallOf(machine, neighbours);
  return shortfall ? { ...found, warnings: [...found.warnings, shortfall.text] } : found;
}

/** The files that a request's text names count as its files too. */
export async function requestOf(
  machine: Needs<"options" | "identity" | "knowledge" | "state">,
  { cwd }: Caller,
  text: string,
  paths: readonly string[],
): Promise<UserRequest> {
  const project = await machine.identity.project(cwd);
  const named = filesNamedIn(text.slice(0, NAMING_CHARS).replace(/(^|\s)@/g, "$1"));
  const files = distinct([...paths, ...named].map((path) => pathInProject(path, cwd, project))).slice(
    0,
    LIMITS.listItems,
  );
  // A lesson knows a file by the name that it had then.
  const mayBeKnown =
    files.length > 0 && (await machine.knowledge.read()).catalog.cards.some((card) => card?.hasFiles);
  const moves: Moves = mayBeKnown
    ? await fileMovesOf(machine.state.root, project.folder, machine.options)
    : new Map();
  return { text, files, formerFiles: files.flatMap((path) => formerPathsOf(path, moves)) };
}

export async function resultsOf(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
  hits: readonly Hit[],
): Promise<Results> {
  const stale = await (await stalenessFor(machine, caller)).among(hits.map(({ pattern }) => pattern));
  const votesFor = await votesLookup(machine);
  const results = hits.map((hit) => {
    const votes = votesFor(hit.pattern);
    return {
      ...toSearchResult(hit),
      stale: stale.includes(hit.pattern) || undefined,
      expired: hasExpired(hit.pattern, today()) || undefined,
      votes: votes.helpful + votes.harmful > 0 ? votes : undefined,
    };
  });
  return { ok: true, results, warnings: await warningsOf(machine) };
}

export async function brief(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state" | "store">,
  caller: Caller,
): Promise<{ ok: true; text: string; patternIds: string[]; warnings: string[] }> {
  const briefing = await briefingOf(
    machine,
    await machine.knowledge.tellableTo(caller),
    await machine.identity.project(caller.cwd),
  );
  return { ok: true, ...briefing, warnings: await warningsOf(machine) };
}

/** `project.folder` is empty for a project that is not on this machine. */
export async function briefingOf(
  machine: Needs<"options" | "settings" | "state" | "store">,
  library: Library,
  project: Project,
): Promise<Briefing> {
  const traits =
    project.isUnknown || project.folder === "" ? traitsOf([], []) : await readTraits(project.folder);
  const workplace = {
    projects: idsOf(project),
    traits,
    now: Date.now(),
    lastMet: library.catalog.statistics.lastMet,
    metHere: await meetingsIn(machine, library, project),
    isUnknown: project.isUnknown,
  };
  const staleness = new Staleness(machine, project);
  const met: Pattern[] = [];
  const find = (id: string): Pattern | undefined => {
    const pattern = library.find(id);
    if (pattern) met.push(pattern);
    return pattern && !staleness.isKnownStale(pattern) ? pattern : undefined;
  };
  const compose = (): Briefing =>
    composeBriefing({ cards: library.cards, find }, workplace, machine.settings());
  const briefing = compose();
  return (await staleness.among(met)).length > 0 ? compose() : briefing;
}
