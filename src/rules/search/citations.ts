// A lesson that fits a request vouches for the lessons that it cites: its writer thought that they belong together.

import { distinct } from "../../model/collections.ts";
import { FILE_DATE, slugOf } from "../../model/ids.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { Match } from "./search.ts";

/** A note's file, as in `docs/stale-lockfile.md`, or an id in brackets, as in a briefing or a `[[wiki-link]]`. */
const CITATION = /(?<![\w.-])([\w.-]{1,120})\.md\b|\[(\w+(?:-\w+){1,20})\]/g;
/** A lesson that names more is a list of contents. */
const MOST_CITED = 20;
/** The share of its score that a lesson passes on, if it cites one other. */
const PASSED_ON = 0.4;

/** What a lesson is called, and what it calls others. */
export interface Citer {
  id: string;
  cites: readonly string[];
}

/** Some may name no lesson. */
export function idsCitedBy({ rootCause, general, details }: Pattern): string[] {
  const text = [rootCause, general, ...details].join("\n");
  const names = Array.from(text.matchAll(CITATION), ([, file, id]) => file ?? id);
  const ids = distinct(names).map((name) => slugOf(name.replace(FILE_DATE, "")));
  return distinct(ids).slice(0, MOST_CITED);
}

/** Adds to each match's score what the other matches pass on to it. The best comes first. */
export function withCitations<Found extends Match>(
  matches: readonly Found[],
  citerOf: (document: number) => Citer,
): Found[] {
  const citers = matches.map((match) => ({ match, ...citerOf(match.document) }));
  const byId = new Map(citers.map(({ id, match }) => [id, match]));
  const gains = new Map<Found, number>();
  for (const { match, cites } of citers) {
    const cited = distinct(cites.map((id) => byId.get(id))).filter((other) => other !== match);
    const share = (PASSED_ON * match.score) / Math.sqrt(cited.length);
    for (const other of cited) gains.set(other, (gains.get(other) ?? 0) + share);
  }
  return matches
    .map((match) => ({ ...match, score: Math.min(1, match.score + (gains.get(match) ?? 0)) }))
    .sort((a, b) => b.score - a.score);
}
