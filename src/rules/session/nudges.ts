const LONG_TASK_CALLS = 15;

const ADVICE = "record it with wikiskill_record before you finish. If not, ignore this.";

/**
 * Decides when to remind an agent to record: once, until it has. A reminder rides on a tool's result,
 * so it costs no model call; that is also why a long task is nudged before its end rather than after.
 */
export class Nudges {
  readonly #failed = new Set<string>();
  #callsThisTurn = 0;
  #hasRecordedThisTurn = false;
  #isSpent = false;

  startTurn(): void {
    this.#callsThisTurn = 0;
    this.#hasRecordedThisTurn = false;
  }

  recorded(): void {
    this.#failed.clear();
    this.#hasRecordedThisTurn = true;
    this.#isSpent = false;
  }

  /** `action` names what was tried, so that only a success at the same thing counts as its fix. */
  afterCall(action: string, outcome: "succeeded" | "failed" | "recalled"): string | undefined {
    this.#callsThisTurn++;
    if (outcome === "failed") this.#failed.add(action);
    if (outcome !== "succeeded" || this.#isSpent) return undefined;
    const wasFixed = this.#failed.delete(action);
    this.#isSpent = wasFixed || (this.#callsThisTurn >= LONG_TASK_CALLS && !this.#hasRecordedThisTurn);
    if (!this.#isSpent) return undefined;
    return wasFixed
      ? `WikiSkill: something failed and now works. If the cause would trip another agent, ${ADVICE}`
      : `WikiSkill: this task is a long one. If it taught you something that another agent needs, ${ADVICE}`;
  }
}
