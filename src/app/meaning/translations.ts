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
  const gist = gistOf(pattern);
  const neighbours = await neighboursOf(machine, gist, PATIENCE_MS.event);
  const nearest = neighbours?.nearest.filter(([, nearness]) => nearness >= SAME_MEANING) ?? [];
  if (!neighbours || nearest.length === 0) return [];
  const keys = new Set(nearest.map(([key]) => key));
  return library
    .narrowedTo((card) => keys.has(card.gist) && isInLatin(card.title) !== isInLatin(pattern.title))
    .search(gist, keys.size, neighbours);
}

function isInLatin(text: string): boolean {
  return !/[^\P{L}\p{Script=Latin}]/u.test(text);
}
