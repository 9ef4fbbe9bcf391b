// What the reviewer has used, and what stands in its way.

import type { AgentName } from "../../model/agents.ts";
import { AGENTS } from "../../model/agents.ts";
import { sum } from "../../model/collections.ts";
import { DAY_MS, MINUTE_MS } from "../../model/durations.ts";
import type { ReflectionJob } from "../../model/reflection.ts";
import type { Needs } from "../machine/machine.ts";
import { isReviewed } from "../sessions/trail.ts";

const DAYS_KEPT = 30;
const JUDGEMENTS_KEPT = 2000;
const UNUSED = { runs: 0, counted: 0, tokens: 0 };

export interface ReviewerStatus {
  /** Those that it is on for. */
  agents: AgentName[];
  perDay: number;
  /** `counted` leaves out the runs that a person asked for. */
  today: { runs: number; counted: number; tokens: number };
  last30Days: { runs: number; tokens: number };
  waiting: number;
}

export async function reviewerStatus(machine: Needs<"settings" | "state">): Promise<ReviewerStatus> {
  const settings = machine.settings();
  const { reflections } = machine.state;
  const { used } = await reflections.state.read();
  const agents = AGENTS.filter((agent) => isReviewed(machine, agent));
  const days = Object.values(recentOf(used));
  const jobs = await Promise.all(agents.map((agent) => reflections.of(agent).jobs()));
  return {
    agents,
    perDay: settings.reviewsPerDay,
    today: used[localDay()] ?? UNUSED,
    last30Days: { runs: sum(days, ({ runs }) => runs), tokens: sum(days, ({ tokens }) => tokens) },
    waiting: jobs.flat().length,
  };
}

export async function hasReachedLimit(machine: Needs<"settings" | "state">): Promise<boolean> {
  const { today, perDay } = await reviewerStatus(machine);
  return today.counted >= perDay;
}

export function noteRun(
  { state }: Needs<"state">,
  agent: AgentName,
  { matters }: ReflectionJob,
  { tokens, isCounted, failure }: { tokens: number; isCounted: boolean; failure?: string },
): Promise<void> {
  return state.reflections.state.update(({ used = {}, lastRuns, judged = {} }) => {
    const before = used[localDay()] ?? UNUSED;
    const today = {
      runs: before.runs + (tokens > 0 ? 1 : 0),
      counted: before.counted + (isCounted ? 1 : 0),
      tokens: before.tokens + tokens,
    };
    const newlyJudged = (failure ? [] : matters).map(({ key }) => [key, (judged[key] ?? 0) + 1]);
    return {
      used: { ...recentOf(used), [localDay()]: today },
      lastRuns: { ...lastRuns, [agent]: { at: new Date().toISOString(), failure } },
      judged: Object.fromEntries([...Object.entries(judged), ...newlyJudged].slice(-JUDGEMENTS_KEPT)),
    };
  });
}

function recentOf<Use>(used: Record<string, Use>): Record<string, Use> {
  const forgotten = localDay(Date.now() - DAYS_KEPT * DAY_MS);
  return Object.fromEntries(Object.entries(used).filter(([day]) => day > forgotten));
}

/** The limit starts afresh at the user's own midnight. */
function localDay(at = Date.now()): string {
  return new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 10);
}
