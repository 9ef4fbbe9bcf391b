// Retracted patterns are in no index. A person still looks for them, to read or restore them.

import { retractionsToLift } from "../../rules/corrections/undo.ts";
import { termsOf } from "../../rules/search/terms.ts";
import { retractionsAndMergesOf } from "../../rules/wiki/aliases.ts";
import { foldPattern, type Pattern } from "../../rules/wiki/fold.ts";
import type { Library } from "../../store/catalog/library.ts";

/** A retracted pattern as a restore would bring it back. */
export function asItWas({ catalog }: Library, id: string): Pattern | undefined {
  const canonical = catalog.retractionsAndMerges.aliases.get(id) ?? id;
  const records = catalog.gather(canonical);
  const lifted = new Set(retractionsToLift(records).map((retract) => retract.id));
  const { retracted } = retractionsAndMergesOf(records.filter((record) => !lifted.has(record.id)));
  const foldWith = (hidden: ReadonlySet<string>): Pattern | undefined =>
    foldPattern(canonical, records, { ...catalog.retractionsAndMerges, retracted: hidden }, "all");
  // What an import has replaced cannot be restored, but can still be read.
  return foldWith(retracted) ?? foldWith(new Set());
}

/** Those that have most of the query's words, in any order and any field, the best first. */
export function retractedMatching(library: Library, query: string): Pattern[] {
  const typed = query.trim().toLowerCase();
  const words = termsOf(typed);
  const shareIn = ({ id, title, rootCause, general, when, errors, keywords, details }: Pattern): number => {
    const text = [id, title, rootCause, general, when, ...errors, ...keywords, ...details]
      .join("\n")
      .toLowerCase();
    if (text.includes(typed)) return 2;
    const known = new Set(termsOf(text));
    return words.filter((word) => known.has(word) || text.includes(word)).length / Math.max(1, words.length);
  };
  return library
    .retractedIds()
    .flatMap((id) => asItWas(library, id) ?? [])
    .map((pattern) => ({ pattern, share: shareIn(pattern) }))
    .filter(({ share }) => share >= 0.5)
    .sort((a, b) => b.share - a.share)
    .map(({ pattern }) => pattern);
}
