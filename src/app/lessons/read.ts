import { validate } from "../../model/errors.ts";
import { patternId as patternIdField } from "../../model/fields.ts";
import { isOftenHarmful, type Tally } from "../../model/usage.ts";
import { patternPages } from "../../rules/pages/pattern-page.ts";
import { composeBriefing } from "../../rules/session/brief.ts";
import type { Hit } from "../../rules/wiki/fold.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { votesLookup } from "../sessions/usage.ts";

// What an agent may ask of the wiki. Each answer says when it may be stale.

export interface Found {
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
  results: Found[];
  warnings: string[];
}

export const DEFAULT_SEARCH_LIMIT = 5;

export function toFound({ pattern, score }: Hit): Found {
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
  machine: Machine,
  caller: Caller,
  query: string,
  limit = DEFAULT_SEARCH_LIMIT,
): Promise<Results> {
  const hits = (await machine.libraryFor(caller)).search(query, limit);
  return resultsOf(machine, hits);
}

export async function recall(machine: Machine, caller: Caller, output: string): Promise<Results> {
  const hit = (await machine.libraryFor(caller)).recall(output);
  return resultsOf(machine, hit ? [hit] : []);
}

async function resultsOf(machine: Machine, hits: readonly Hit[]): Promise<Results> {
  const votesFor = await votesLookup(machine);
  const results = hits.map((hit) => {
    const votes = votesFor(hit.pattern);
    return { ...toFound(hit), votes: votes.helpful + votes.harmful > 0 ? votes : undefined };
  });
  return { ok: true, results, warnings: await warningsOf(machine) };
}

export async function show(
  machine: Machine,
  caller: Caller,
  id: string,
): Promise<{ ok: true; patternId: string; page: string; votes: Tally; warnings: string[] }> {
  const pattern = (await machine.libraryFor(caller)).require(validate(patternIdField, id, "The pattern id"));
  const page = patternPages(pattern)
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
  machine: Machine,
  caller: Caller,
): Promise<{ ok: true; text: string; patternIds: string[]; warnings: string[] }> {
  const briefing = composeBriefing(
    await machine.libraryFor(caller),
    (await machine.project(caller.cwd)).id,
    await machine.settings(),
  );
  return { ok: true, ...briefing, warnings: await warningsOf(machine) };
}
