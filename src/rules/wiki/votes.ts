import { distinct } from "../../model/collections.ts";
import type { Tallies, Tally } from "../../model/usage.ts";
import { isOftenHarmful, sumOf } from "../../model/usage.ts";
import type { Lookup, Pattern } from "./fold.ts";

/** The votes on a pattern's present text. Those against an earlier text do not count against its correction. */
export function votesOn({ id, aliases, textId, isReworded }: Pattern, tallies: readonly Tallies[]): Tally {
  const texts = isReworded ? [textId] : [textId, undefined];
  const byText = [id, ...aliases].flatMap((each) => tallies.flatMap((tally) => tally.get(each) ?? []));
  return sumOf(byText.flatMap((votes) => texts.map((text) => votes.get(text))));
}

/** The patterns that are held back from agents, until they are revised or a person clears them. */
export function flaggedIn(wiki: Pick<Lookup, "find">, tallies: readonly Tallies[]): Set<string> {
  const suspects = tallies.flatMap((tally) =>
    [...tally].filter(([, byText]) => [...byText.values()].some(({ harmful }) => harmful > 0)),
  );
  const patterns = distinct(suspects.map(([id]) => id)).flatMap((id) => wiki.find(id) ?? []);
  return new Set(patterns.filter((pattern) => isOftenHarmful(votesOn(pattern, tallies))).map(({ id }) => id));
}
