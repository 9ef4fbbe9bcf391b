import { after } from "../model/ids.ts";
import { type Draft, type LedgerEntry, type Outcome, ofType, type Rollback } from "../model/ledger.ts";

const ENDINGS: readonly Outcome["event"][] = ["merged", "unproven", "closed", "reverted"];

/** What the ledger, in time order, says about where each skill stands. */
export class Standing {
  readonly outcomes: readonly Outcome[];
  /** Drafts that nobody has discarded. */
  readonly drafts: readonly Draft[];
  readonly #ledger: readonly LedgerEntry[];
  readonly #endings: readonly Outcome[];

  /** A pull request in `reopened` was closed once, but a person has thought again. */
  constructor(ledger: readonly LedgerEntry[], reopened: readonly number[] = []) {
    const discarded = new Set(ofType(ledger, "reset").flatMap((reset) => reset.drafts));
    this.#ledger = ledger;
    this.outcomes = ofType(ledger, "outcome");
    this.drafts = ofType(ledger, "draft").filter((draft) => !discarded.has(draft.id));
    this.#endings = this.outcomes.filter(
      ({ event, pull }) => ENDINGS.includes(event) && !reopened.includes(pull),
    );
  }

  /** Drafts that are newer than anything of their skill that was merged or rejected. */
  get waitingDrafts(): Draft[] {
    const copied = new Set(this.drafts.map((draft) => draft.copyOf));
    const decided = this.drafts.filter(({ id }) => this.#endings.some(({ source }) => source === id));
    const cutoffs = [...decided, ...this.#endings.filter(isRejection)];
    return this.drafts.filter(
      (draft) =>
        !copied.has(draft.id) && !cutoffs.some(({ skill, at }) => skill === draft.skill && at >= draft.at),
    );
  }

  /** Merges that proved a skill and have not been reverted. */
  get publications(): Outcome[] {
    return this.outcomes.filter(
      (outcome) => outcome.event === "merged" && outcome.purpose !== "revert" && !this.isReverted(outcome),
    );
  }

  isReverted({ venue, pull }: Pick<Outcome, "venue" | "pull">): boolean {
    return this.outcomes.some(
      (other) => other.event === "reverted" && other.venue === venue && other.pull === pull,
    );
  }

  isRequested({ id, copyOf }: Draft): boolean {
    return ofType(this.#ledger, "publish").some(({ draft }) => draft === id || draft === copyOf);
  }

  isRejected(skill: string): boolean {
    return this.#endings.some((ending) => ending.skill === skill && isRejection(ending));
  }

  /** Whether a pull request built from this draft, request or tree has had its answer. */
  isDecided(source: string): boolean {
    return this.#endings.some((ending) => ending.source === source);
  }

  /** The request to take this tree back, unless a person has answered it. */
  rollbackOf(skill: string, tree: string): Rollback | undefined {
    const answers = this.#endings.filter(
      (ending) => ending.skill === skill && (ending.purpose === "revert" || ending.event === "reverted"),
    );
    return ofType(this.#ledger, "rollback").find(
      (request) =>
        request.skill === skill &&
        request.tree === tree &&
        !answers.some(({ source, at }) => source === request.id || at >= request.at),
    );
  }

  /** `now`, or just after the skill's last entry: a slow clock must not put a new entry behind an old one. */
  nextTime(skill: string, now: string): string {
    return after(now, [this.#ledger.findLast((entry) => "skill" in entry && entry.skill === skill)]);
  }
}

export function isRejection({ event, purpose }: Outcome): boolean {
  return event === "reverted" || (event === "closed" && purpose !== "revert");
}
