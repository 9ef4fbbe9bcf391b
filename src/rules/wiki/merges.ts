// A pattern that takes in another keeps its own text. So what was written before their merge stays on its own side.

import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { resolveAliases } from "./aliases.ts";

/** Whether a record's pattern and the one with this id were one pattern when the record was made. */
export type Reach = (record: KnowledgeRecord, patternId: string) => boolean;

/** The records are those of one pattern and its aliases, in time order. */
export function reachIn(records: readonly KnowledgeRecord[]): Reach {
  const undone = new Set(ofType(records, "restore").flatMap(({ supersedes }) => supersedes));
  const merges = ofType(records, "merge").filter(({ id }) => !undone.has(id));
  if (!merges.some(({ yields }) => yields)) return () => true;
  return ({ patternId: own, at }, other) => {
    if (own === other) return true;
    // The merge of an earlier release pooled the two texts, as if they had always been one pattern.
    const aliases = resolveAliases(
      merges.filter((merge) => !merge.yields || (merge.since ?? merge.at) <= at),
    );
    return (aliases.get(own) ?? own) === (aliases.get(other) ?? other);
  };
}
