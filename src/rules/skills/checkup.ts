import { DAY_MS, HOUR_MS } from "../../model/durations.ts";
import { contentId } from "../../model/ids.ts";
import type { Checkup, LedgerEntry, Outcome, Rollback, Use } from "../../model/ledger.ts";
import type { Policy } from "../../model/policy.ts";
import { compareText } from "../../model/text.ts";
import type { Usage } from "../../model/usage.ts";
import { FORMAT } from "../../model/version.ts";
import type { Lookup } from "../wiki/fold.ts";
import { describeImpact, type Published, skillImpact } from "./impact.ts";
import type { SkillLedger } from "./skill-ledger.ts";

/** A daily schedule starts a little early or late. */
const SLACK_MS = 3 * HOUR_MS;

export interface CheckupFacts {
  now: string;
  policy: Policy;
  skillLedger: SkillLedger;
  wiki: Lookup;
  usage: Usage;
}

export function isCheckupDue(skillLedger: SkillLedger, { lifecycle }: Policy, now: string): boolean {
  const since = Date.parse(now) - Date.parse(skillLedger.lastCheckup?.at ?? "1970");
  return (
    skillLedger.publications.length > 0 && Math.abs(since) >= lifecycle.checkEveryDays * DAY_MS - SLACK_MS
  );
}

/** Writes down each skill's use, and asks to archive the idle and to revert the harmful. A person decides both. */
export function checkUp(
  facts: CheckupFacts,
  published: readonly Outcome[],
  venue: Checkup["venue"],
): LedgerEntry[] {
  const { now, policy, skillLedger, usage } = facts;
  const envelope = (content: string): Pick<Checkup, "format" | "id" | "at" | "writer"> => ({
    format: FORMAT,
    id: contentId(now, `${content} ${now}`),
    at: now,
    writer: policy.bot,
  });
  const skills = published.map((merge) => ({ merge, ...useOf(facts, merge) }));
  const requests = skills.flatMap(({ merge, use, idleDays }): Rollback[] => {
    const { skill, tree = "" } = merge;
    if (skillLedger.isHandsOff(skill) || skillLedger.rollbackOf(skill, tree)) return [];
    const request = { ...envelope(`rollback ${skill}`), type: "rollback" as const, skill, tree };
    const impact = skillImpact(publishedAs(facts, merge), usage.sessions);
    // A person who has turned these figures down is not asked about this version again.
    if (impact.finding === "worse" && !skillLedger.wasSpared(merge, "harm"))
      return [
        {
          ...request,
          cause: "harm",
          reason: `Since it was published, things are ${describeImpact(impact)}.`,
        },
      ];
    const reason = `No load has been reported for ${idleDays} days. Projects that are local or off report none.`;
    return use === "idle" && policy.lifecycle.autoArchive ? [{ ...request, cause: "idle", reason }] : [];
  });
  const uses = skills.map(({ merge: { skill }, use, idleDays }) => ({ skill, use, idleDays }));
  return [{ ...envelope("checkup"), type: "checkup", venue, skills: uses }, ...requests];
}

/** Idle time runs from the last load, or from the last time that a person chose to have the skill. */
export function useOf(
  { now, policy, skillLedger, usage }: Omit<CheckupFacts, "wiki">,
  merge: Outcome,
): { use: Use; idleDays: number } {
  const { skill } = merge;
  const loads = usage.receipts.filter((receipt) => receipt.skill === skill);
  const chosen = skillLedger.wasSpared(merge, "idle") ?? merge;
  const times = [merge, ...loads, chosen].map(({ at }) => at);
  const since = times.sort(compareText).at(-1) ?? now;
  const idleDays = Math.max(0, Math.floor((Date.parse(now) - Date.parse(since)) / DAY_MS));
  const { staleDays, archiveDays } = policy.lifecycle;
  if (idleDays < Math.min(staleDays, archiveDays)) return { use: "active", idleDays };

  const offered = usage.sessions.filter((row) => row.at > since && row.available.includes(skill));
  const isRecent = (at: string): boolean => Date.parse(now) - Date.parse(at) < archiveDays * DAY_MS;
  if (!offered.some((row) => row.observed) || offered.some((row) => !row.observed && isRecent(row.at)))
    return { use: "unknown", idleDays };
  return { use: idleDays >= archiveDays ? "idle" : "stale", idleDays };
}

export function publishedAs(
  { skillLedger, wiki }: Pick<CheckupFacts, "skillLedger" | "wiki">,
  { skill, at }: Outcome,
): Published {
  const patterns = skillLedger
    .patternsOf(skill)
    .flatMap((id) => wiki.find(id) ?? [])
    .filter(({ errors }) => errors.length > 0);
  const firstSeen = patterns.map(
    ({ sightings }) => sightings.find((seen) => seen.errorDescription)?.at ?? at,
  );
  return {
    skill,
    at,
    patternIds: patterns.flatMap(({ id, aliases }) => [id, ...aliases]),
    knownSince: firstSeen.sort(compareText).at(-1) ?? at,
  };
}
