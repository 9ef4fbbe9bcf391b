// Which local entries `share --all` may take. Only what waited for a team goes unnamed.

import { groupBy } from "../../model/collections.ts";
import type { Kept } from "../../model/kept.ts";
import type { Draft } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { recordsJudgedBy } from "../corrections/local-text.ts";

/** `unknown`: an earlier release stored it, and nothing shows why it is local. */
export type Hold = Exclude<Kept["reason"], "no-team"> | "unknown";

/** A local entry, with what its own origins say. */
export interface Candidate {
  entry: KnowledgeRecord | Draft;
  hold: Hold | undefined;
  buildsOnLocal: boolean;
}

export interface Surroundings {
  teamHas(patternId: string): boolean;
  /** The pattern, and every other that a merge has joined to it. */
  familyOf(patternId: string): Iterable<string>;
}

/** The reason for each entry that must stay: its own, or that of something that it builds on. By id. */
export function holdsAmong(candidates: readonly Candidate[], around: Surroundings): Map<string, Hold> {
  const holds = new Map(candidates.flatMap(({ entry, hold }) => (hold ? [[entry.id, hold] as const] : [])));
  const entries = candidates.map(({ entry }) => entry);
  const records = groupBy(
    entries.filter((entry) => entry.type !== "draft"),
    ({ patternId }) => patternId,
  );
  const drafts = entries.filter((entry) => entry.type === "draft");
  const familyOf = (patternId: string): KnowledgeRecord[] =>
    [...around.familyOf(patternId)].flatMap((id) => records.get(id) ?? []);
  const firstHold = (bases: readonly { id: string }[]): Hold | undefined =>
    bases.map(({ id }) => holds.get(id)).find(Boolean);

  /** New text is usually the old with a few words changed. */
  const asRewording = ({ id, patternId }: KnowledgeRecord): Hold | undefined => {
    const texts = familyOf(patternId).filter((other) => other.id !== id && hasText(other));
    return texts.length === 0 && !around.teamHas(patternId) ? "unknown" : firstHold(texts);
  };
  /** Even a pattern's id stays here, unless the team has it or is about to. */
  const asMention = (patternId: string): Hold | undefined => {
    const lessons = familyOf(patternId).filter((each) => each.type === "lesson");
    const own = lessons.filter((each) => each.patternId === patternId);
    const isTold = around.teamHas(patternId) || own.some(({ id }) => !holds.has(id));
    return isTold ? undefined : (firstHold(own) ?? firstHold(lessons) ?? "unknown");
  };
  /** The team needs a judgement only if it gets some record that was judged. */
  const asJudgement = (record: KnowledgeRecord): Hold | undefined => {
    const judged = recordsJudgedBy(record).map((id) => holds.get(id));
    return judged.every(Boolean) ? judged[0] : undefined;
  };
  const inherited = (entry: Candidate["entry"]): Hold | undefined => {
    if (entry.type !== "draft")
      return (
        (hasText(entry) ? asRewording(entry) : undefined) ??
        patternsNamedBy(entry).map(asMention).find(Boolean) ??
        asJudgement(entry)
      );
    const skills = [entry.skill, ...(entry.absorbs ?? [])];
    const bases = [
      ...drafts.filter(({ id, skill }) => id === entry.copyOf || skills.includes(skill)),
      ...familyOf(entry.patternId ?? ""),
    ];
    return firstHold(bases);
  };

  const dependent = candidates.filter(({ buildsOnLocal }) => buildsOnLocal).map(({ entry }) => entry);
  for (let before = -1; holds.size > before; ) {
    before = holds.size;
    for (const entry of dependent) {
      const hold = holds.get(entry.id) ?? inherited(entry);
      if (hold) holds.set(entry.id, hold);
    }
  }
  return holds;
}

function hasText({ type }: KnowledgeRecord): boolean {
  return type === "lesson" || type === "revise";
}

/** The existing patterns whose ids a record would give away. */
export function patternsNamedBy(record: KnowledgeRecord): string[] {
  if (record.type === "lesson") return [];
  if (record.type === "merge") return [record.patternId, record.into];
  return record.type === "revise" ? [record.patternId, ...(record.apart ?? [])] : [record.patternId];
}
