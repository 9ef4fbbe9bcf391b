import { distinct } from "../../model/collections.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import type { Library } from "../../store/catalog/library.ts";
import type { Needs } from "../machine/machine.ts";

/** Each costs a look-up, at every session's start. */
const UNANSWERED_LOOKED_UP = 20;

/**
 * For each lesson, when sessions in this project met its failure: on the team's machines, today on this one, and
 * here before anybody had recorded it.
 */
export async function meetingsIn(
  { state, store }: Needs<"state" | "store">,
  library: Library,
  project: Project,
): Promise<Map<string, string[]>> {
  const ids = idsOf(project);
  const meetings = new Map<string, string[]>();
  const add = (patternId: string, times: readonly string[]): void => {
    const id = library.canonical(patternId);
    meetings.set(id, [...(meetings.get(id) ?? []), ...times]);
  };

  for (const id of ids)
    for (const [patternId, times] of library.catalog.statistics.metIn.get(id) ?? []) add(patternId, times);
  const { sessions } = await store.usage.waiting();
  for (const { failures, at } of sessions.filter((row) => ids.includes(row.project ?? "")))
    for (const patternId of Object.keys(failures)) add(patternId, [at]);
  for (const [patternId, times] of meetings) meetings.set(patternId, distinct(times));

  // A damaged count is no reason to withhold a briefing.
  const { groups } = await state.failures.read().catch(() => ({ groups: {} }));
  const unanswered = Object.values(groups)
    .filter((group) => ids.includes(group.project) && group.sessions.length > 1)
    .sort((a, b) => b.sessions.length - a.sessions.length)
    .slice(0, UNANSWERED_LOOKED_UP);
  for (const { excerpt, sessions: met, lastAt } of unanswered) {
    const hit = library.recall(excerpt);
    // One of those sessions recorded it, and counts as evidence already.
    if (hit) add(hit.pattern.id, Array(met.length - 1).fill(lastAt));
  }
  return meetings;
}
