// Whether a lesson still has a place. That depends on the clock and the checkout, so it is never stored.

import { ofType } from "../../model/ledger.ts";
import { filesAbout } from "../search/file-index.ts";
import { covers } from "../search/files.ts";
import type { Pattern } from "../wiki/fold.ts";
import { projectsOf } from "../wiki/visibility.ts";

/** Where each file that git has seen go went. A deleted one has no new path. */
export type Moves = ReadonlyMap<string, string | undefined>;

export interface CheckoutFiles {
  present: readonly string[];
  moves: Moves;
}

const RENAMES_FOLLOWED = 20;

export function hasExpired({ expires }: { expires?: string }, day: string): boolean {
  return expires !== undefined && expires < day;
}

/** The files of a lesson that arose in one of these projects. A path means nothing in any other. */
export function ownFilesOf(pattern: Pattern, projects: readonly string[]): string[] {
  const lessons = ofType(pattern.sightings, "lesson");
  const source = lessons.find(({ files }) => files?.length) ?? lessons[0];
  if (!source || !projectsOf(source).some((project) => projects.includes(project))) return [];
  const isCleared = pattern.revisions.some(({ confirmed, text }) => confirmed && text.files);
  return pattern.files.length > 0 || isCleared ? pattern.files : filesAbout(pattern);
}

/** All of `entries` have gone, and none under a new name. */
export function areGone(
  pattern: Pattern,
  entries: readonly string[],
  { present, moves }: CheckoutFiles,
): boolean {
  const departed = [...moves.keys()].filter((path) => entries.some((entry) => covers(entry, path)));
  const nowAt = new Set(departed.map((path) => newestPathOf(path, moves)));
  if (present.some((path) => nowAt.has(path) || entries.some((entry) => covers(entry, path)))) return false;
  // A path that was only found in a text may be an example, so git must have seen it go.
  const wasNamed =
    pattern.files.length > 0 &&
    ofType(pattern.sightings, "lesson").every(({ source }) => source === undefined);
  return wasNamed || departed.length > 0;
}

function newestPathOf(path: string, moves: Moves): string {
  let newest = path;
  for (let step = 0; step < RENAMES_FOLLOWED; step++) newest = moves.get(newest) ?? newest;
  return newest;
}

export function formerPathsOf(path: string, moves: Moves): string[] {
  const paths = new Set([path]);
  for (const later of paths) for (const [former, next] of moves) if (next === later) paths.add(former);
  return [...paths].slice(1, RENAMES_FOLLOWED);
}
