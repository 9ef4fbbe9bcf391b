// A session's row of ids and counts.

import { distinct } from "../../model/collections.ts";
import type { OpenFailure, SessionTally } from "../../model/session.ts";
import type { Followed } from "./open-failures.ts";

const EPISODES_KEPT = 50;

export function withShown(tally: SessionTally, patternIds: readonly string[]): SessionTally {
  return { ...tally, shown: distinct([...tally.shown, ...patternIds]) };
}

export function withLoads(tally: SessionTally, skills: readonly string[]): SessionTally {
  return { ...tally, loaded: distinct([...tally.loaded, ...skills]) };
}

export function withFailures(tally: SessionTally, patternIds: readonly string[]): SessionTally {
  const times = new Map(Object.entries(tally.failures));
  for (const id of patternIds) times.set(id, (times.get(id) ?? 0) + 1);
  return { ...tally, failures: Object.fromEntries(times) };
}

/** Begins an episode for each new failure that is no ordinary work, and ends those that were mended. */
export function withEpisodes(
  tally: SessionTally,
  { open, opened, fixes }: Followed,
  told: readonly string[],
): { tally: SessionTally; open: OpenFailure[] } {
  const episodes = tally.episodes.map((episode, place) => {
    const fix = fixes.find(({ failure }) => failure.episode === place);
    return fix ? { ...episode, calls: fix.failure.calls } : episode;
  });
  const numbered = open.map((failure) => {
    const { patternId, source } = failure;
    const counts = patternId !== undefined || !["test", "slip", "passing"].includes(source);
    if (!opened.includes(failure) || !counts || episodes.length >= EPISODES_KEPT) return failure;
    episodes.push({ patternId, told: patternId !== undefined && told.includes(patternId) });
    return { ...failure, episode: episodes.length - 1 };
  });
  return { tally: { ...tally, episodes }, open: numbered };
}
