import type { Step } from "../records/journal.ts";

const STEPS_KEPT = 16;
/** A larger commit, such as an import's, is not worth keeping in memory. */
const MOST_ENTRIES = 100;

/** The commits that this process has made, so that it need not ask git what they hold. */
export class OwnCommits {
  #steps: Step[] = [];

  note(step: Step): void {
    if (step.from === step.to || step.entries.length > MOST_ENTRIES) return;
    this.#steps = [...this.#steps.slice(-STEPS_KEPT), step];
  }

  /** Hands over the steps that lead from one tip to another. Undefined if any commit on the way is another's. */
  take(branch: Step["branch"], from: string | undefined, to: string | undefined): Step[] | undefined {
    const way: Step[] = [];
    for (let tip = to; tip !== from; tip = way[0]?.from) {
      const step = this.#steps.find((each) => each.branch === branch && each.to === tip);
      if (!step) return undefined;
      way.unshift(step);
    }
    this.#steps = this.#steps.filter((step) => !way.includes(step));
    return way;
  }
}
