import { messageOf } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import type { Message } from "../../model/message.ts";
import { quoting } from "../../model/message.ts";
import { fingerprintOf } from "../../system/disk.ts";
import type { CurationItem } from "../lessons/curation-status.ts";
import { itemOf, listConcerns } from "../lessons/curation-status.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { Reviewable } from "../skills/review.ts";
import { waitingForReview } from "../skills/review.ts";
import type { Paged } from "./paging.ts";
import { paged } from "./paging.ts";
import type { Viewer } from "./viewer.ts";
import { callerIn } from "./viewer.ts";

/** In a larger wiki, twins are looked for only among the latest patterns. `curate status` can afford more. */
const ALL_COMPARED_UP_TO = 2000;
const RECENT_PATTERNS = 300;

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

type InboxItem = CurationItem & { general?: string };

export interface Curation extends Paged<InboxItem> {
  twinsAmong?: number;
}

/** What `curate status` lists. */
export async function curation(machine: Machine, viewer: Viewer, page: number): Promise<Curation> {
  const library = await machine.knowledge.library("all");
  const isLarge = library.cards.length > ALL_COMPARED_UP_TO;
  const { concerns } = await listConcerns(
    machine,
    await callerIn(machine, viewer, undefined),
    library,
    isLarge ? RECENT_PATTERNS : undefined,
  );
  return {
    ...paged(concerns, page, (concern) => {
      const item = itemOf(concern, library);
      return item && { ...item, general: library.find(item.patternId)?.general };
    }),
    twinsAmong: isLarge ? RECENT_PATTERNS : undefined,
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
