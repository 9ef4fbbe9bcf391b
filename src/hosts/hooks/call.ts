import { isShortLived } from "../../system/environment.ts";

/** One run of `wikiskill hook`, with all that its answer may depend on. */
export interface HookCall {
  /** The agent, as the hook's entry names it. */
  named: string;
  flags: readonly string[];
  /** As the agent sent it. */
  payload: string;
  env: NodeJS.ProcessEnv;
}

/** What a hook sends to a server. One that cannot see `folder` is in another container, and hangs up. */
export interface HookRequest extends HookCall {
  folder: string;
}

/** Marks the stand-in that a hook starts when it gives up with no server. Its value is the late event's mark. */
export const LATE_FLAG = "--late=";

const LIMIT_MS = 900;
/** There, a session may have no later event, and its hooks wait for the team's repository. */
const SHORT_LIVED_LIMIT_MS = 25_000;
const PATIENCE_MS = 5000;

/** How long an agent is kept waiting for an answer. A later one comes with the next event. */
export function limitOf(env: NodeJS.ProcessEnv): number {
  return Number(env.WIKISKILL_HOOK_MS) || (isShortLived(env) ? SHORT_LIVED_LIMIT_MS : LIMIT_MS);
}

/** The limit for that next event. Otherwise a machine that stays busy would never be told anything. */
export function patienceOf(env: NodeJS.ProcessEnv): number {
  return Math.max(PATIENCE_MS, limitOf(env));
}
