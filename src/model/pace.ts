import { DAY_MS, MINUTE_MS } from "./durations.ts";

/** GitHub advises at most six pushes a minute to one repository. Two are left for the Action and for people. */
const PUSHES_A_MINUTE = 4;
/** A team of this size stays far below that without any rule. */
const SMALL_TEAM = 12;
const ACTIVE_MS = 14 * DAY_MS;

/** How long a machine leaves between its background pushes, given when each writer was last heard from. */
export function pushGapMs(lastHeard: Iterable<string>, now: number): number {
  const writers = [...lastHeard].filter((at) => now - Date.parse(at) < ACTIVE_MS).length;
  return writers > SMALL_TEAM ? (writers * MINUTE_MS) / PUSHES_A_MINUTE : 0;
}
