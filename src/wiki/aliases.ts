import type { KnowledgeRecord } from "../model/records.ts";
import { compareText } from "../model/text.ts";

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
