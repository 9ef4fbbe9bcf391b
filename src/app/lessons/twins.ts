import { setImmediate as breathe } from "node:timers/promises";
import { compareText } from "../../model/text.ts";
import { groupTwins, twinsOf } from "../../rules/learn/duplicates.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Card } from "../../store/catalog/catalog.ts";
import { Library } from "../../store/catalog/library.ts";

/** Only the patterns last seen are compared with all the others. */
export const RECENT_PATTERNS = 2000;

/** A long-lived host is asked again and again, and a pattern that has not changed keeps its twins. */
const remembered = new WeakMap<Card, string[]>();

/** The twins of `cards`, among the patterns that the library's reader sees. */
export async function findTwins(
  library: Library,
  cards: readonly Card[] = library.cards,
): Promise<ReturnType<typeof groupTwins>> {
  const recent = cards.toSorted((a, b) => compareText(b.lastAt, a.lastAt)).slice(0, RECENT_PATTERNS);
  const suspects: Pattern[] = [];
  for (const card of recent) {
    if (!remembered.has(card)) {
      // Whoever sees a card sees these too, so the answer does not depend on who asked first.
      const neighbours = new Library(library.catalog, card.scope ?? "portable");
      remembered.set(
        card,
        twinsOf(neighbours.require(card.id), neighbours).map(({ id }) => id),
      );
      await breathe();
    }
    const twins = remembered.get(card)?.flatMap((id) => library.find(id) ?? []) ?? [];
    if (twins.length > 0) suspects.push(library.require(card.id), ...twins);
  }
  return groupTwins(suspects);
}
