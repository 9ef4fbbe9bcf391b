import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import type { Nudges } from "../../model/session.ts";

const LONG_TASK_CALLS = 15;

const ADVICE = "record it with wikiskill_record before you finish. If not, ignore this.";

export function atTurnStart(nudges: Nudges): Nudges {
  return { ...nudges, callsThisTurn: 0, hasRecordedThisTurn: false };
}

export function afterRecording(nudges: Nudges): Nudges {
  return { ...nudges, failed: [], hasRecordedThisTurn: true, isSpent: false };
}

/**
 * Decides when to remind an agent to record: once, until it has. A reminder rides on a tool's result,
 * so it costs no model call; that is also why a long task is nudged before its end rather than after.
 * `action` names what was tried, so that only a success at the same thing counts as its fix.
 */
export function afterCall(
  before: Nudges,
  action: string,
  outcome: "succeeded" | "failed" | "recalled",
): { nudges: Nudges; nudge?: string } {
  const tried = hashOf(action);
  const nudges = { ...before, callsThisTurn: before.callsThisTurn + 1 };
  if (outcome === "failed") return { nudges: { ...nudges, failed: distinct([...nudges.failed, tried]) } };
  if (outcome === "recalled" || nudges.isSpent) return { nudges };
  if (nudges.failed.includes(tried)) {
    return {
      nudges: { ...nudges, failed: nudges.failed.filter((other) => other !== tried), isSpent: true },
      nudge: `WikiSkill: something failed and now works. If the cause would trip another agent, ${ADVICE}`,
    };
  }
  if (nudges.callsThisTurn < LONG_TASK_CALLS || nudges.hasRecordedThisTurn) return { nudges };
  return {
    nudges: { ...nudges, isSpent: true },
    nudge: `WikiSkill: this task is a long one. If it taught you something that another agent needs, ${ADVICE}`,
  };
}
