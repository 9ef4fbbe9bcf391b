import { distinct } from "../../model/collections.ts";
import { after } from "../../model/ids.ts";
import {
  type Checkup,
  type Draft,
  type LedgerEntry,
  type Outcome,
  ofType,
  PURPOSE,
  type Rollback,
} from "../../model/ledger.ts";
import { withTrueReverters } from "./reverters.ts";

const ENDINGS: readonly Outcome["event"][] = ["merged", "unproven", "closed", "reverted"];

/** What the ledger, in time order, says about where each skill stands. */
export class SkillLedger {
  readonly entries: readonly LedgerEntry[];
  readonly outcomes: readonly Outcome[];
  /** Drafts that nobody has discarded. */
  readonly drafts: readonly Draft[];
  /** Merges that proved a skill and have not been reverted. */
  readonly publications: readonly Outcome[];
  readonly #endings: readonly Outcome[];

  /** A pull request in `reopened` was closed once, but a person has thought again. */
  constructor(stored: readonly LedgerEntry[], reopened: readonly number[] = []) {
    const ledger = withTrueReverters(stored);
    const discarded = new Set(ofType(ledger, "reset").flatMap((reset) => reset.drafts));
    this.entries = ledger;
    this.outcomes = ofType(ledger, "outcome");
    this.drafts = ofType(ledger, "draft").filter((draft) => !discarded.has(draft.id));
    this.#endings = this.outcomes.filter(
      ({ event, pull }) => ENDINGS.includes(event) && !reopened.includes(pull),
    );
    this.publications = this.outcomes.filter(
      (outcome) => outcome.event === "merged" && outcome.purpose !== "revert" && !this.isReverted(outcome),
    );
  }

  /** Drafts that are newer than anything of their skill that was merged or rejected. */
  get waitingDrafts(): Draft[] {
    const copied = new Set(this.drafts.map((draft) => draft.copyOf));
    const cutoffs = [
      ...this.drafts.filter(({ id }) => this.isDecided(id)),
      ...this.#endings.filter(isRejection),
    ];
    return this.drafts.filter(
      (draft) =>
        !copied.has(draft.id) &&
        !draft.imported?.archived &&
        !cutoffs.some(({ skill, at }) => skill === draft.skill && at >= draft.at),
    );
  }

  get lastCheckup(): Checkup | undefined {
    return ofType(this.entries, "checkup").at(-1);
  }

  /** The merge that approved this version, or the latest if none is given. */
  publicationOf(skill: string, tree?: string): Outcome | undefined {
    return this.publications.findLast(
      (merge) => merge.skill === skill && merge.tree === (tree ?? merge.tree),
    );
  }

  /** The patterns that a skill answers, with those of the skills that it absorbed. */
  patternsOf(skill: string): string[] {
    const own = this.drafts.filter((draft) => draft.skill === skill);
    const published = own.filter(({ id }) => this.publications.some(({ source }) => source === id));
    const skills = [skill, ...published.flatMap(({ absorbs = [] }) => absorbs)];
    return distinct(
      this.drafts.filter((draft) => skills.includes(draft.skill)).map(({ patternId }) => patternId),
    );
  }

  isReverted({ venue, pull, skill }: Pick<Outcome, "venue" | "pull" | "skill">): boolean {
    return this.outcomes.some(
      (other) =>
        other.event === "reverted" && other.venue === venue && other.pull === pull && other.skill === skill,
    );
  }

  requestFor({ id, copyOf }: Draft): Extract<LedgerEntry, { type: "publish" }> | undefined {
    return ofType(this.entries, "publish").findLast(({ draft }) => draft === id || draft === copyOf);
  }

  isRejected(skill: string): boolean {
    return this.#endings.some((ending) => ending.skill === skill && isRejection(ending));
  }

  /** Whether a pull request built from this draft, request or tree has had its answer. */
  isDecided(source: string): boolean {
    return this.#endings.some((ending) => ending.source === source);
  }

  isPinned(skill: string): boolean {
    return ofType(this.entries, "pin").findLast((pin) => pin.skill === skill)?.pinned ?? false;
  }

  isByPerson(skill: string): boolean {
    return this.publications.some(
      (merge) =>
        merge.skill === skill &&
        (merge.purpose === PURPOSE.ratify ||
          this.drafts.some(({ id, byPerson }) => byPerson && id === merge.source)),
    );
  }

  /** Neither the bot nor an agent proposes to change, archive or absorb it. */
  isHandsOff(skill: string): boolean {
    return this.isPinned(skill) || this.isByPerson(skill);
  }

  /** Present if the skill's last exit was into the archive. */
  archivalOf(skill: string): { absorbedInto?: string } | undefined {
    const exit = this.#endings.findLast((ending) => ending.skill === skill && ending.event === "reverted");
    if (this.publicationOf(skill)) return undefined;
    if (!exit)
      return this.drafts.findLast((draft) => draft.skill === skill && draft.imported?.archived)?.imported;
    const isMerged = ({ id }: LedgerEntry): boolean =>
      this.#endings.some(({ source, event, commit }) => source === id && event === "merged" && commit);
    const concernsIt = (entry: Draft | Rollback): boolean =>
      entry.skill === skill || (entry.type === "draft" && entry.absorbs?.includes(skill) === true);
    const lastChange = this.entries
      .filter((entry) => entry.type === "draft" || entry.type === "rollback")
      .findLast((entry) => concernsIt(entry) && isMerged(entry));
    if (lastChange?.type === "rollback") return isArchival(lastChange) ? {} : undefined;
    return lastChange?.absorbs?.includes(skill) ? { absorbedInto: lastChange.skill } : undefined;
  }

  /** The request to take this tree back, unless a person has answered it or its cause has gone. */
  rollbackOf(skill: string, tree: string): Rollback | undefined {
    const answers = this.#endings.filter(
      (ending) => ending.skill === skill && (ending.purpose === "revert" || ending.event === "reverted"),
    );
    const isStillIdle = this.lastCheckup?.skills.some((each) => each.skill === skill && each.use === "idle");
    return ofType(this.entries, "rollback").find(
      (request) =>
        request.skill === skill &&
        request.tree === tree &&
        !answers.some(({ source, at }) => source === request.id || at >= request.at) &&
        !(request.cause && this.isPinned(skill)) &&
        (request.cause !== "idle" || isStillIdle),
    );
  }

  /** A person's last refusal of the bot's request to take this version away. */
  wasSpared({ skill, tree }: Outcome, cause: Rollback["cause"]): Outcome | undefined {
    const asked = ofType(this.entries, "rollback").filter(
      (each) => each.skill === skill && each.tree === tree && each.cause === cause,
    );
    return this.#endings.findLast(
      ({ event, source }) => event === "closed" && asked.some(({ id }) => id === source),
    );
  }

  /** `now`, or just after the skill's last entry: a slow clock must not put a new entry behind an old one. */
  nextTime(skill: string, now: string): string {
    return after(now, [this.entries.findLast((entry) => "skill" in entry && entry.skill === skill)]);
  }
}

function isRejection({ event, purpose }: Outcome): boolean {
  return event === "reverted" || (event === "closed" && purpose !== "revert");
}

export function isArchival({ cause }: Rollback): boolean {
  return cause === "idle" || cause === "unwanted";
}
