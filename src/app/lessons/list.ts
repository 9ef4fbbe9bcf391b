import { distinct, groupBy } from "../../model/collections.ts";
import { parseDate } from "../../model/dates.ts";
import { dayOf, UNDATED } from "../../model/ids.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { isBy } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import { projectsOf } from "../../rules/wiki/visibility.ts";
import type { Caller } from "../machine/caller.ts";
import { projectsNamed } from "../machine/config.ts";
import type { Needs } from "../machine/machine.ts";
import { warningsOf } from "../machine/warnings.ts";
import { concernsIn } from "./curation-status.ts";

export const LIST_STATES = [
  "active",
  "incomplete",
  "local",
  "disputed",
  "harmful",
  "expired",
  "stale",
  "retracted",
] as const;
type ListState = (typeof LIST_STATES)[number];

export interface ListFilter {
  /** A folder, a remote's URL or an id. */
  project?: string;
  writer?: string;
  session?: string;
  since?: string;
  until?: string;
  state?: ListState;
  limit?: number;
}

export interface ListedPattern {
  patternId: string;
  title: string;
  evidence: number;
  lastAt: string;
  states: ListState[];
  /** Those that the filter picked. */
  records: { id: string; type: string; at: string; writer: string; session?: string }[];
}

/** The patterns that have a record which fits the filter, the latest first. */
export async function listPatterns(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "state">,
  caller: Caller,
  filter: ListFilter,
): Promise<{ ok: true; total: number; results: ListedPattern[]; warnings: string[] }> {
  const projects =
    filter.project === undefined ? undefined : await projectsNamed(machine, caller, filter.project);
  const [project, ...also] = projects ?? [];
  const library =
    project === undefined
      ? await machine.knowledge.libraryFor(caller)
      : await machine.knowledge.library({ project, also });
  const concerns = groupBy(await concernsIn(machine, caller, library), ({ patternId }) => patternId);
  const since = filter.since === undefined ? undefined : dayOf(parseDate(filter.since));
  const until = filter.until === undefined ? undefined : dayOf(parseDate(filter.until));
  const fits = (record: KnowledgeRecord): boolean =>
    isBy(record, filter) &&
    (!projects || projectsOf(record).some((id) => projects.includes(id))) &&
    (!since || dayOf(record.at) >= since) &&
    (!until || dayOf(record.at) <= until);

  const ids = filter.state === "retracted" ? library.retractedIds() : library.cards.map(({ id }) => id);
  const results = ids.flatMap((id): ListedPattern[] => {
    const pattern = library.find(id);
    const all = pattern ? [...pattern.sightings, ...pattern.corrections] : library.visibleRecords(id);
    const records = all
      .filter(fits)
      .map(({ id, type, at, writer, session }) => ({ id, type, at, writer, session }));
    const kinds = concerns.get(id)?.map(({ kind }) => kind) ?? [];
    const troubles = LIST_STATES.filter((state) => kinds.some((kind) => kind === state));
    const states: ListState[] = distinct([
      ...(pattern ? troubles : ["retracted" as const]),
      pattern && troubles.length === 0 ? "active" : undefined,
      pattern?.complete === false ? "incomplete" : undefined,
      library.catalog.recordsOf(id).localIds.length > 0 ? "local" : undefined,
    ]);
    if (records.length === 0 || (filter.state && !states.includes(filter.state))) return [];
    const title = pattern?.title ?? ofType(all, "lesson")[0]?.title ?? id;
    return [
      {
        patternId: id,
        title,
        evidence: pattern?.evidence ?? 0,
        lastAt: pattern?.lastAt ?? all.at(-1)?.at ?? UNDATED,
        states,
        records,
      },
    ];
  });
  results.sort((a, b) => compareText(b.lastAt, a.lastAt) || compareText(a.patternId, b.patternId));
  return {
    ok: true,
    total: results.length,
    results: results.slice(0, filter.limit),
    warnings: await warningsOf(machine),
  };
}
