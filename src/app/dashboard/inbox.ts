import { distinct, groupBy } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import type { Message } from "../../model/message.ts";
import { quoting } from "../../model/message.ts";
import { idsOf } from "../../model/project.ts";
import { byHarm } from "../../rules/learn/concerns.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { projectsIn } from "../../rules/wiki/visibility.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import type { Library } from "../../store/catalog/library.ts";
import { fingerprintOf } from "../../system/disk.ts";
import type { CurationItem, ListedConcern } from "../lessons/curation-status.ts";
import { itemOf, listConcerns } from "../lessons/curation-status.ts";
import { RECENT_PATTERNS } from "../lessons/twins.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { Reviewable } from "../skills/review.ts";
import { waitingForReview } from "../skills/review.ts";
import type { Paged } from "./paging.ts";
import { paged } from "./paging.ts";
import type { Viewer } from "./viewer.ts";
import { callerIn, namedProjects } from "./viewer.ts";

type Parts = Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">;

export interface Reviews {
  items: Pick<Reviewable, "name" | "subject" | "title" | "pull" | "url">[];
  notices: Message[];
}

/** What `review --list` lists. It asks the forge, so it is a request of its own. */
export async function reviews(machine: Machine): Promise<Reviews> {
  const { waiting, warnings } = await waitingForReview(machine).catch((error: unknown) => ({
    waiting: [],
    warnings: [messageOf(error)],
  }));
  return {
    items: waiting.map(({ name, subject, title, pull, url }) => ({ name, subject, title, pull, url })),
    notices: warnings.map((warning) => quoting("reviews-unlisted", warning)),
  };
}

export type Twin = Pick<
  Pattern,
  "id" | "title" | "rootCause" | "general" | "evidence" | "lastAt" | "transfer"
>;

export interface InboxItem extends CurationItem {
  general?: string;
  /** Present if the matter is one project's own. It is settled from there. */
  project?: { id: string; name?: string };
  /** For twins: all of them, this one first. */
  twins?: Twin[];
}

export interface Curation extends Paged<InboxItem> {
  twinsAmong?: number;
}

/** A concern, with the wiki as the project sees it in which it was found. */
interface Found extends ListedConcern {
  library: Library;
  project: NonNullable<InboxItem["project"]>;
}

/** What `curate status` lists, in one project or another. */
export async function curation(machine: Parts, viewer: Viewer, page: number): Promise<Curation> {
  const { cards } = await machine.knowledge.library("all");
  return {
    ...paged(await concernsEverywhere(machine, viewer), page, inboxItemOf),
    twinsAmong: cards.length > RECENT_PATTERNS ? RECENT_PATTERNS : undefined,
  };
}

/** The viewer's project is asked about all that it sees, and each other project about what only it can tell. */
export async function concernsEverywhere(
  machine: Parts,
  viewer: Viewer,
  isWanted: (card: Card) => boolean = () => true,
): Promise<Found[]> {
  const { catalog } = await machine.knowledge.read();
  const here = await machine.identity.project(viewer.cwd);
  const named = await namedProjects(machine, viewer);
  const cards = distinct(catalog.cards).filter(isWanted);
  const withFiles = new Set(cards.flatMap(({ hasFiles, projects }) => (hasFiles ? projects : [])));
  const checkouts = named.filter(
    (project) => project.folder && idsOf(project).some((id) => withFiles.has(id)),
  );
  const keepers = distinct(cards.flatMap(({ scope = "all" }) => projectsIn(scope))).map(
    (id) => named.find((project) => idsOf(project).includes(id))?.id ?? id,
  );

  const found: Found[] = [];
  for (const id of distinct([here.id, ...checkouts.map((project) => project.id), ...keepers])) {
    const caller = await callerIn(machine, viewer, id === here.id ? undefined : id);
    const library = await machine.knowledge.libraryFor(caller);
    const ids = idsOf(await machine.identity.project(caller.cwd));
    const isOwn = ({ scope, hasFiles, projects }: Card): boolean =>
      typeof scope === "object" || (hasFiles === true && projects.some((each) => ids.includes(each)));
    const asked = library.ranked.filter((card) => isWanted(card) && (id === here.id || isOwn(card)));
    const { concerns } = await listConcerns(machine, caller, library, asked);
    const project = { id, name: named.find((each) => each.id === id)?.name };
    // Twins that every project sees have been listed whole by the first.
    const seen = new Set(id === here.id ? [] : found.flatMap(({ twins }) => twins));
    const isNew = ({ twins }: ListedConcern): boolean =>
      twins.length === 0 || twins.some((twin) => !seen.has(twin));
    found.push(...concerns.filter(isNew).map((concern) => ({ ...concern, library, project })));
  }
  const alike = groupBy(found, ({ patternId, kind, twins }) => [patternId, kind, ...twins].join(" "));
  return [...alike.values()].map(([first]) => first).sort(byHarm);
}

/** The inbox's items that are about one pattern. */
export async function concernsOf(machine: Parts, viewer: Viewer, id: string): Promise<InboxItem[]> {
  const found = await concernsEverywhere(machine, viewer, (card) => card.id === id);
  return found
    .filter(({ patternId, twins }) => patternId === id || twins.includes(id))
    .flatMap((concern) => inboxItemOf(concern) ?? []);
}

function inboxItemOf(found: Found): InboxItem | undefined {
  const { library, project, kind, patternId } = found;
  const item = itemOf(found, library);
  if (!item) return undefined;
  const patterns = distinct([patternId, ...found.twins]).flatMap((id) => library.find(id) ?? []);
  const isKept = ({ id }: Pattern): boolean =>
    library.cards.some((card) => card.id === id && typeof card.scope === "object");
  const twins = patterns.map(({ id, title, rootCause, general, evidence, lastAt, transfer }) => ({
    id,
    title,
    rootCause,
    general,
    evidence,
    lastAt,
    transfer,
  }));
  return {
    ...item,
    general: patterns[0]?.general,
    project: kind === "stale" || patterns.some(isKept) ? project : undefined,
    twins: twins.length > 1 ? twins : undefined,
  };
}

/** It differs whenever a page that is open may have gone out of date. */
export async function storeVersion(
  machine: Needs<"settings" | "knowledge" | "state">,
): Promise<{ version: string }> {
  const { catalog } = await machine.knowledge.read();
  const { failure, withheld } = await machine.state.sync.read();
  const facts = [
    catalog.statistics.totals,
    catalog.ledger.entries.length,
    machine.settings(),
    failure,
    withheld,
    fingerprintOf(machine.state.purges.path),
  ];
  return { version: digest(JSON.stringify(facts), 12) };
}
