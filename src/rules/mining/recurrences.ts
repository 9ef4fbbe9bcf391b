// Finds the failures that recur across past sessions. Two are one if a lesson on either would be told for the other.

import { distinct, groupBy } from "../../model/collections.ts";
import type { Symptom } from "../../model/session.ts";
import { ErrorIndex } from "../search/error-index.ts";
import { ruleOf } from "../search/failures/diagnostics.ts";
import { missingIn } from "../search/failures/missing.ts";
import { isTooVague } from "../search/failures/signature.ts";
import type { Audience } from "../search/search.ts";
import type { Episode } from "./episodes.ts";

/** A path that was mistyped, or a scratch file that was never written. */
const NO_SUCH_PATH = /no such file or directory|cannot find the (path|file)|\bENOENT\b/i;

/** Ordinary work recurs too, and seldom teaches anything. */
const WORTH: Record<Symptom["source"], number> = {
  environment: 1,
  convention: 1,
  unknown: 0.7,
  test: 0.3,
  slip: 0.2,
  passing: 0,
};
/** A failure that nobody got past has no fix to learn. */
const WORTH_UNFIXED = 0.6;

const EVERYONE: Audience = { sees: () => true, compare: (a, b) => a - b };

/** An episode, and the session that it belongs to. */
export interface Sighted {
  episode: Episode;
  /** Sessions are numbered in the order in which they began. */
  sessionNumber: number;
}

export interface Recurrence<Sighting> {
  /** Those of its commonest wording first. */
  sightings: [Sighting, ...Sighting[]];
  sessions: number;
  worth: number;
}

export function recurrencesAmong<Sighting extends Sighted>(
  sightings: readonly Sighting[],
): Recurrence<Sighting>[] {
  const learnable = sightings.filter(({ episode }) => isLearnable(episode));
  const wordings = groupBy(learnable, ({ episode }) => episode.key).values();
  const commonestFirst = [...wordings].sort((a, b) => b.length - a.length);

  const kinds = new Kinds();
  const byKind = groupBy(commonestFirst, ([{ episode }]) => kinds.of(episode));
  return [...byKind.values()].map(([first, ...others]) => recurrenceOf([...first, ...others.flat()]));
}

/** The sessions that met one of these failures after an earlier session had got past it, ordinary work aside. */
export function repeatingSessions(recurrences: readonly Recurrence<Sighted>[]): Set<number> {
  const avoidable = recurrences.filter(
    ({ sightings: [{ episode }] }) => WORTH[episode.source] >= WORTH.unknown,
  );
  return new Set(
    avoidable.flatMap(({ sightings }) => {
      const firstFixed = sightings.reduce(
        (first, { episode, sessionNumber }) => (episode.fix ? Math.min(first, sessionNumber) : first),
        Number.POSITIVE_INFINITY,
      );
      return sightings.map(({ sessionNumber }) => sessionNumber).filter((number) => number > firstFixed);
    }),
  );
}

function isLearnable({ source, line }: Episode): boolean {
  if (source === "environment" || ruleOf(line).length > 0) return true;
  return source !== "passing" && !NO_SUCH_PATH.test(line) && !isTooVague(line);
}

function recurrenceOf<Sighting extends Sighted>(sightings: [Sighting, ...Sighting[]]): Recurrence<Sighting> {
  const sessions = distinct(sightings.map(({ sessionNumber }) => sessionNumber)).length;
  const isFixed = sightings.some(({ episode }) => episode.fix);
  // The logarithm keeps a slip of every day below a trap that has caught only a few.
  const worth = Math.log2(1 + sessions) * WORTH[sightings[0].episode.source] * (isFixed ? 1 : WORTH_UNFIXED);
  return { sightings, sessions, worth };
}

/** Names the kind of each failure that it is shown, by the first one of that kind. */
class Kinds {
  readonly #index = new ErrorIndex(() => undefined);
  readonly #firsts: string[] = [];

  of({ key, line, source }: Symptom): string {
    // The fix for a missing thing is particular to it, whoever misses it and in whatever words.
    const missing = missingIn(line);
    if (missing) return `missing ${missing}`;
    // The key of a broken rule is the rule, and two failing tests differ only in their names.
    if (source === "test" || (source === "convention" && ruleOf(line).length > 0)) return key;

    const [known] = this.#index.recall(line, EVERYONE);
    if (known) return this.#firsts[known.document] ?? key;
    this.#index.set(this.#firsts.push(key) - 1, { id: "", title: "", advises: true, errors: [line] });
    return key;
  }
}
