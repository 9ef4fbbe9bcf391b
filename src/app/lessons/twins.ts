import { setImmediate as breathe } from "node:timers/promises";
import { compareText } from "../../model/text.ts";
import { groupTwins, twinsOf } from "../../rules/learn/duplicates.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";

/** Only the patterns last seen are compared with all the others. */
const RECENT_PATTERNS = 2000;

export async function findTwins(
  library: Library,
  recentPatterns = RECENT_PATTERNS,
): Promise<ReturnType<typeof groupTwins>> {
  const recent = library.cards.sort((a, b) => compareText(b.lastAt, a.lastAt)).slice(0, recentPatterns);
  const suspects: Pattern[] = [];
  for (const { id } of recent) {
    const pattern = library.require(id);
    const twins = twinsOf(pattern, library);
    if (twins.length > 0) suspects.push(pattern, ...twins);
    await breathe();
  }
  return groupTwins(suspects);
}
