import { setImmediate as breathe } from "node:timers/promises";
import { compareText } from "../../model/text.ts";
import { groupTwins, twinsOf } from "../../rules/learn/duplicates.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import type { Library } from "../../store/catalog/library.ts";

/** Only the patterns last seen are compared with all the others. */
const RECENT_PATTERNS = 2000;

/** A long-lived host is asked again and again, and a pattern that has not changed keeps its twins. */
const remembered = new WeakMap<Card, string[]>();

export async function findTwins(
  library: Library,
  recentPatterns = RECENT_PATTERNS,
): Promise<ReturnType<typeof groupTwins>> {
  const recent = library.cards.sort((a, b) => compareText(b.lastAt, a.lastAt)).slice(0, recentPatterns);
  const suspects: Pattern[] = [];
  for (const card of recent) {
    if (!remembered.has(card)) {
      remembered.set(
        card,
        twinsOf(library.require(card.id), library).map(({ id }) => id),
      );
      await breathe();
    }
    const twins = remembered.get(card)?.flatMap((id) => library.find(id) ?? []) ?? [];
    if (twins.length > 0) suspects.push(library.require(card.id), ...twins);
  }
  return groupTwins(suspects);
}
