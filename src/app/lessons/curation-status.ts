import { idsOf } from "../../model/project.ts";
import { count } from "../../model/text.ts";
import type { Concern } from "../../rules/learn/concerns.ts";
import { CONCERNS, concernsAbout, concernsAboutTwins } from "../../rules/learn/concerns.ts";
import type { Twins } from "../../rules/learn/duplicates.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { flaggedIn } from "../../rules/wiki/votes.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import type { Library } from "../../store/catalog/library.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { outdatedSkills } from "../skills/outdated.ts";
import { Staleness } from "./staleness.ts";
import { findTwins } from "./twins.ts";
import { votesLookup } from "./votes.ts";

export interface CurationStatus {
  ok: true;
  items: (Concern & { title: string })[];
  /** For the items about twins. */
  groups: Twins[];
  note: string;
}

/** The concerns about single patterns. Staleness can be told only for the caller's own project. */
export async function concernsIn(machine: Machine, caller: Caller, library: Library): Promise<Concern[]> {
  const project = await machine.identity.project(caller.cwd);
  const flagged = flaggedIn(library, await machine.knowledge.votes());
  const day = today();
  const mayBeStale = (card: Card): boolean =>
    card.hasFiles === true && card.projects.some((id) => idsOf(project).includes(id));
  const suspects = library.ranked
    .filter((card) => card.isDisputed || flagged.has(card.id) || hasExpired(card, day) || mayBeStale(card))
    .flatMap(({ id }) => library.find(id) ?? []);

  const stale = new Set(await new Staleness(machine, project).among(suspects));
  const votesFor = await votesLookup(machine);
  return suspects.flatMap((pattern) =>
    concernsAbout(pattern, { votes: votesFor(pattern), isStale: stale.has(pattern), day }),
  );
}

/** All that needs judgement, the most harmful first, and of one kind the best evidenced. */
export async function curationStatus(
  machine: Machine,
  caller: Caller,
  library: Library,
  recentPatterns?: number,
): Promise<CurationStatus> {
  const { groups } = await findTwins(library, recentPatterns);
  const skills = (await outdatedSkills(machine)).filter(
    ({ patternId }) => library.find(patternId) || library.isRetracted(patternId),
  );
  const concerns: Concern[] = [
    ...(await concernsIn(machine, caller, library)),
    ...skills.map(({ patternId, reason }) => ({
      patternId,
      kind: "skill" as const,
      reason: `skill: ${reason}`,
      next: "A person decides with `wikiskill review`.",
    })),
    ...groups.flatMap(concernsAboutTwins),
  ];
  const items = concerns
    .sort((a, b) => CONCERNS.indexOf(a.kind) - CONCERNS.indexOf(b.kind))
    .map((concern) => ({ ...concern, title: library.find(concern.patternId)?.title ?? concern.patternId }));
  return {
    ok: true,
    items,
    groups,
    note:
      items.length > 0
        ? `${count(items.length, "thing needs", "things need")} judgement.`
        : "Nothing needs judgement.",
  };
}
