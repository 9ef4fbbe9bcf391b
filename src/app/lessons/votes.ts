import { distinct } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Tally, Vote } from "../../model/usage.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { votesOn } from "../../rules/wiki/votes.ts";
import { VOTE_PREFIX } from "../../store/records/usage-journal.ts";
import { today } from "../../system/clock.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";

/** An agent session, or a person on one day, has one vote for each pattern. */
export async function castVote(
  machine: Needs<"sharing" | "knowledge">,
  caller: Caller,
  cast: Vote,
): Promise<void> {
  const library = await machine.knowledge.library("all");
  const origin = { ...originOf(caller), buildsOnLocal: !library.isShared(cast.patternId) };
  // Other usage is dropped silently in a project that is off, but a voter should be told.
  await machine.sharing.branchFor(origin);
  const voter = digest(`${caller.session ?? caller.defaultSession} ${cast.patternId} ${cast.on}`, 16);
  await machine.sharing.noteUsage(origin, today(), { votes: [cast] }, `${VOTE_PREFIX}${voter}`);
}

export async function votesLookup(machine: Needs<"knowledge">): Promise<(pattern: Pattern) => Tally> {
  const tallies = await machine.knowledge.votes();
  return (pattern) => votesOn(pattern, tallies);
}

/** The patterns that have had any vote. */
export async function votedPatterns(
  machine: Needs<"knowledge">,
): Promise<(Pick<Pattern, "id" | "title"> & Tally)[]> {
  const library = await machine.knowledge.library("all");
  const votesFor = await votesLookup(machine);
  const ids = (await machine.knowledge.votes()).flatMap((tally) => [...tally.keys()]);
  return distinct(ids.map((id) => library.canonical(id)))
    .flatMap((id) => library.find(id) ?? [])
    .map((pattern) => ({ id: pattern.id, title: pattern.title, ...votesFor(pattern) }));
}
