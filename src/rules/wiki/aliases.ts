import { groupBy } from "../../model/collections.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";

/** What retractions, merges and their restorations come to. Unlike revisions, they reach across pattern ids. */
export interface RetractionsAndMerges {
  retracted: ReadonlySet<string>;
  aliases: Map<string, string>;
  aliasesOf: Map<string | undefined, string[]>;
  /** Pattern ids that a merge has ever joined, undone or not. */
  neighbours: Map<string, string[]>;
}

/** The records must be in time order. */
export function retractionsAndMergesOf(records: readonly KnowledgeRecord[]): RetractionsAndMerges {
  const restored = new Set(ofType(records, "restore").flatMap((restore) => restore.supersedes));
  const inForce = records.filter((record) => !restored.has(record.id));
  const aliases = resolveAliases(inForce);
  const neighbours = new Map<string, string[]>();
  for (const { patternId, into } of ofType(records, "merge")) {
    neighbours.set(patternId, [...(neighbours.get(patternId) ?? []), into]);
    neighbours.set(into, [...(neighbours.get(into) ?? []), patternId]);
  }
  return {
    retracted: new Set(ofType(inForce, "retract").flatMap((retract) => retract.records)),
    aliases,
    aliasesOf: groupBy([...aliases.keys()].sort(compareText), (alias) => aliases.get(alias)),
    neighbours,
  };
}

/** Every pattern that a record under one of these ids can change. */
export function mergeFamily(ids: Iterable<string>, { neighbours }: RetractionsAndMerges): Set<string> {
  const family = new Set(ids);
  for (const id of family) for (const neighbour of neighbours.get(id) ?? []) family.add(neighbour);
  return family;
}

/** Maps each merged pattern id to the id it ends up as. Of two merges of one id, the later stands. */
export function resolveAliases(standing: readonly KnowledgeRecord[]): Map<string, string> {
  const targets = new Map<string, string>();
  for (const record of standing) if (record.type === "merge") targets.set(record.patternId, record.into);

  const resolve = (start: string): string => {
    const chain = [start];
    let last = start;
    for (let next = targets.get(last); next !== undefined; next = targets.get(last)) {
      if (chain.includes(next)) return chain.slice(chain.indexOf(next)).sort(compareText)[0] ?? next;
      chain.push(next);
      last = next;
    }
    return last;
  };
  return new Map(
    [...targets.keys()].map((id) => [id, resolve(id)] as const).filter(([id, end]) => id !== end),
  );
}
