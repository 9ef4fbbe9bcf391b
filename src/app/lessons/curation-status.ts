import { idsOf } from "../../model/project.ts";
import { count, figure } from "../../model/text.ts";
import type { Concern } from "../../rules/learn/concerns.ts";
import { byHarm, concernsAbout, concernsAboutTwins } from "../../rules/learn/concerns.ts";
import type { Twins } from "../../rules/learn/duplicates.ts";
import { hasExpired } from "../../rules/learn/freshness.ts";
import { FEWEST_UNHELPED, type LessonFigures } from "../../rules/report/lesson-figures.ts";
import { whyUnhelpful } from "../../rules/report/wording.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { flaggedIn } from "../../rules/wiki/votes.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import type { Library } from "../../store/catalog/library.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { lessonUsage } from "../report/lesson-usage.ts";
import { outdatedSkills } from "../skills/outdated.ts";
import { Staleness } from "./staleness.ts";
import { findTwins, RECENT_PATTERNS } from "./twins.ts";
import { votesLookup } from "./votes.ts";

/** `figures` come with a lesson that does not help. */
type Figured = Concern & { figures?: LessonFigures };

export type CurationItem = Figured & { title: string };

/** To word a concern, its pattern must be read. A page that shows twenty of thousands need not read the rest. */
export interface ListedConcern extends Pick<Concern, "patternId" | "kind"> {
  /** If it is about twins: all of them. */
  twins: string[];
  worded(): Figured | undefined;
}

export interface CurationStatus {
  ok: true;
  items: CurationItem[];
  /** For the items about twins. */
  groups: Twins[];
  note: string;
}

/** The concerns about single patterns. Staleness can be told only for the caller's own project. */
export async function concernsIn(
  machine: Needs<"options" | "identity" | "knowledge" | "state">,
  caller: Caller,
  library: Library,
  cards = library.ranked,
): Promise<ListedConcern[]> {
  const project = await machine.identity.project(caller.cwd);
  const flagged = flaggedIn(library, await machine.knowledge.votes());
  const day = today();
  const mayBeStale = (card: Card): boolean =>
    (card.hasFiles === true || card.isOnlyImported === true) &&
    card.projects.some((id) => idsOf(project).includes(id));
  const suspects = new Map<Card, Pattern>();
  for (const card of cards) {
    const isSuspect = flagged.has(card.id) || hasExpired(card, day) || mayBeStale(card);
    const pattern = isSuspect ? library.find(card.id) : undefined;
    if (pattern) suspects.set(card, pattern);
  }

  const stale = new Set(await new Staleness(machine, project).among([...suspects.values()]));
  const votesFor = await votesLookup(machine);
  const about = (pattern: Pattern | undefined): Concern[] =>
    pattern ? concernsAbout(pattern, { votes: votesFor(pattern), isStale: stale.has(pattern), day }) : [];
  return cards.flatMap((card): ListedConcern[] => {
    if (suspects.has(card)) return about(suspects.get(card)).map(listed);
    if (!card.isDisputed) return [];
    const worded = (): Concern | undefined =>
      about(library.find(card.id)).find(({ kind }) => kind === "disputed");
    return [{ patternId: card.id, kind: "disputed", twins: [], worded }];
  });
}

/** All that needs judgement, the most harmful first, and of one kind the best evidenced. */
export async function listConcerns(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  caller: Caller,
  library: Library,
  cards = library.ranked,
): Promise<{ concerns: ListedConcern[]; groups: Twins[] }> {
  const { groups } = await findTwins(library, cards);
  const aboutSkills = (await outdatedSkills(machine))
    .filter(({ patternId }) => library.find(patternId) || library.isRetracted(patternId))
    .map(
      ({ patternId, reason }): Concern => ({
        patternId,
        kind: "skill",
        reason: `skill: ${reason}`,
        next: "A person decides with `wikiskill review`.",
      }),
    );
  const concerns = [
    ...(await concernsIn(machine, caller, library, cards)),
    ...aboutSkills.map(listed),
    ...(await unhelpfulAmong(machine, library, cards)).map(listed),
    ...groups.flatMap(concernsAboutTwins).map(listed),
  ];
  concerns.sort(byHarm);
  return { concerns, groups };
}

export function itemOf({ patternId, worded }: ListedConcern, library: Library): CurationItem | undefined {
  const concern = worded();
  return concern && { ...concern, title: library.find(patternId)?.title ?? patternId };
}

export async function curationStatus(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  caller: Caller,
  library: Library,
): Promise<CurationStatus> {
  const { concerns, groups } = await listConcerns(machine, caller, library);
  const items = concerns.flatMap((concern) => itemOf(concern, library) ?? []);
  const found =
    items.length > 0
      ? `${count(items.length, "thing needs", "things need")} judgement.`
      : "Nothing needs judgement.";
  const limit = ` Twins were looked for among the ${figure(RECENT_PATTERNS)} patterns last seen.`;
  return { ok: true, items, groups, note: library.ranked.length > RECENT_PATTERNS ? found + limit : found };
}

async function unhelpfulAmong(
  machine: Needs<"knowledge">,
  library: Library,
  cards: readonly Card[],
): Promise<Figured[]> {
  const asked = new Set(cards.map(({ id }) => id));
  return (await lessonUsage(machine, library))
    .met(FEWEST_UNHELPED)
    .filter(({ patternId, finding }) => finding === "does not help" && asked.has(patternId))
    .map((figures) => ({
      patternId: figures.patternId,
      kind: "unhelpful",
      reason: `unhelpful: ${whyUnhelpful(figures)}`,
      next: "Revise its fix or its error, retract it, or confirm that it still holds, with about: unhelpful.",
      figures,
    }));
}

function listed(concern: Figured): ListedConcern {
  const { patternId, kind, rival, from = [] } = concern;
  const others = rival?.patternId ? [rival.patternId] : from;
  return {
    patternId,
    kind,
    twins: others.length > 0 ? [patternId, ...others] : [],
    worded: () => concern,
  };
}
