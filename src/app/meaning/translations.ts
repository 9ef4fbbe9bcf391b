import { isInLatin } from "../../model/text.ts";
import { SAME_MEANING } from "../../model/thresholds.ts";
import { gistOf } from "../../rules/meaning/gist.ts";
import type { Hit, Pattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";
import type { Needs } from "../machine/machine.ts";
import { neighboursOf, PATIENCE_MS } from "./ask.ts";

/**
 * The lessons that say the same as this one in another script, where no word can show it. Within one language, meaning
 * tells a twin from a neighbour no better than words do.
 */
export async function translationsOf(
  machine: Needs<"options" | "state">,
  library: Library,
  pattern: Pattern,
): Promise<Hit[]> {
  const { summary } = gistOf(pattern);
  const neighbours = await neighboursOf(machine, summary, PATIENCE_MS.event);
  const nearest = neighbours?.nearest.filter(([, nearness]) => nearness >= SAME_MEANING) ?? [];
  if (!neighbours || nearest.length === 0) return [];
  const keys = new Set(nearest.map(([key]) => key));
  return library
    .narrowedTo((card) => keys.has(card.gist) && isInLatin(card.title) !== isInLatin(pattern.title))
    .search(summary, keys.size, neighbours);
}
