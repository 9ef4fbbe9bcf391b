import { validate } from "../../model/errors.ts";
import { patternId as patternIdField } from "../../model/fields.ts";
import { isOftenHarmful, type Tally } from "../../model/usage.ts";
import { patternPages } from "../../rules/pages/pattern-page.ts";
import { composeBriefing } from "../../rules/session/brief.ts";
import type { Hit } from "../../rules/wiki/fold.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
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
  /** Absent while there are none. */
  votes?: Tally;
}

export interface Results {
  ok: true;
  results: SearchResult[];
  warnings: string[];
}

export const DEFAULT_SEARCH_LIMIT = 5;

export function toSearchResult({ pattern, score }: Hit): SearchResult {
  const { id, title, rootCause, general, when, evidence, complete } = pattern;
  return {
    patternId: id,
    title,
    score: Number(score.toPrecision(3)),
    rootCause,
    general,
    when,
    evidence,
    complete,
  };
}

export async function search(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
  caller: Caller,
  query: string,
  limit = DEFAULT_SEARCH_LIMIT,
): Promise<Results> {
  const hits = (await machine.knowledge.libraryFor(caller)).search(query, limit);
  return resultsOf(machine, hits);
}

export async function recall(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
  caller: Caller,
  output: string,
): Promise<Results> {
  const hit = (await machine.knowledge.libraryFor(caller)).recall(output);
  return resultsOf(machine, hit ? [hit] : []);
}

async function resultsOf(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
  hits: readonly Hit[],
): Promise<Results> {
  const votesFor = await votesLookup(machine);
  const results = hits.map((hit) => {
    const votes = votesFor(hit.pattern);
    return { ...toSearchResult(hit), votes: votes.helpful + votes.harmful > 0 ? votes : undefined };
  });
  return { ok: true, results, warnings: await warningsOf(machine) };
}

export async function show(
  machine: Needs<"options" | "settings" | "knowledge" | "state">,
  caller: Caller,
  id: string,
): Promise<{ ok: true; patternId: string; page: string; votes: Tally; warnings: string[] }> {
  const pattern = (await machine.knowledge.libraryFor(caller)).require(
    validate(patternIdField, id, "The pattern id"),
  );
  const page = patternPages(pattern, "verbatim")
    .map(([, text]) => text)
    .join("\n");
  const votes = (await votesLookup(machine))(pattern);
  const flag = isOftenHarmful(votes) ? [`${pattern.id} is often voted harmful. Revise or retract it.`] : [];
  return {
    ok: true,
    patternId: pattern.id,
    page,
    votes,
    warnings: [...flag, ...(await warningsOf(machine))],
  };
}

export async function brief(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
): Promise<{ ok: true; text: string; patternIds: string[]; warnings: string[] }> {
  const briefing = composeBriefing(
    await machine.knowledge.libraryFor(caller),
    (await machine.identity.project(caller.cwd)).id,
    machine.settings(),
  );
  return { ok: true, ...briefing, warnings: await warningsOf(machine) };
}
