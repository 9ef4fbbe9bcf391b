import type { Draft, LedgerEntry, Outcome } from "../../model/ledger.ts";
import { ofType, PURPOSE, VENUE } from "../../model/ledger.ts";
import { describeResult } from "./evaluation.ts";
import { isArchival, type SkillLedger } from "./skill-ledger.ts";

export type SkillState =
  "drafted" | "proposed" | "published" | "unproven" | "rejected" | "rolled-back" | "archived";

/** Where the ledger last saw a skill. For what a machine may install, only a proof counts. */
export function stateOf(skillLedger: SkillLedger, skill: string): SkillState {
  const own = skillLedger.outcomes.filter(
    (outcome) => outcome.skill === skill && outcome.purpose !== "revert",
  );
  const isOpen = ({ pull, venue }: Outcome): boolean =>
    own.every((other) => other.pull !== pull || other.venue !== venue || other.event === "opened");
  if (skillLedger.publications.some((outcome) => outcome.skill === skill)) return "published";
  if (own.some(isOpen)) return "proposed";
  if (skillLedger.waitingDrafts.some((draft) => draft.skill === skill)) return "drafted";
  if (skillLedger.archivalOf(skill)) return "archived";
  if (lastRollbackOf(skillLedger, skill)) return "rolled-back";
  if (skillLedger.isRejected(skill)) return "rejected";
  return own.some(({ event }) => event === "unproven") ? "unproven" : "drafted";
}

/** Who took a skill back and why, if that is the last that a person decided about it. */
export function lastRollbackOf(
  skillLedger: SkillLedger,
  skill: string,
): { by?: string; reason?: string } | undefined {
  const decisions = skillLedger.outcomes.filter(
    (outcome) => outcome.skill === skill && outcome.purpose !== "revert",
  );
  const last = decisions.findLast(({ event }) => ["reverted", "closed", "merged"].includes(event));
  if (last?.event !== "reverted") return undefined;
  const undone = revertedWith(skillLedger, last);
  // A request that nobody merged is not why the skill went.
  const request = ofType(skillLedger.entries, "rollback").findLast(
    ({ id, tree }) =>
      undone.some((revert) => revert.tree === tree) &&
      skillLedger.outcomes.some(({ source, event }) => source === id && event === "merged"),
  );
  return { by: last.by, reason: request?.reason };
}

/** The tree that was in force last. After two rollbacks, that is not the one that was merged last. */
export function lastPublishedTreeOf(skillLedger: SkillLedger, skill: string): string | undefined {
  const own = skillLedger.outcomes.filter((outcome) => outcome.skill === skill && outcome.tree);
  const lastRevert = own.findLast(({ event }) => event === "reverted");
  const undone = lastRevert ? revertedWith(skillLedger, lastRevert) : [];
  const lastUndone = own.findLast(
    ({ event, pull }) => event === "merged" && undone.some((revert) => revert.pull === pull),
  );
  return (skillLedger.publicationOf(skill) ?? lastUndone)?.tree;
}

/** A removal reverts every version in one commit, and their outcomes come in no particular order. */
function revertedWith(skillLedger: SkillLedger, revert: Outcome): Outcome[] {
  return skillLedger.outcomes.filter(
    ({ skill, event, commit }) => skill === revert.skill && event === "reverted" && commit === revert.commit,
  );
}

export function pullName({ venue, pull }: Pick<Outcome, "venue" | "pull">): string {
  return venue === VENUE.local ? `local proposal ${pull}` : `pull request ${pull}`;
}

/** One step of a skill's story. */
export function describeEntry(entry: Extract<LedgerEntry, { skill: string }>): string {
  const by = `by ${entry.writer}`;
  switch (entry.type) {
    case "outcome":
      return describeOutcome(entry);
    case "verdict":
      return `evaluated ${by} on ${entry.basis.model}, and ${describeResult(entry.result)}`;
    case "pin":
      return `${entry.pinned ? "pinned" : "unpinned"} ${by}`;
    case "publish":
      return `pull request asked for ${by}`;
    case "rollback":
      return `${isArchival(entry) ? "archiving" : "rollback"} asked for ${by}${entry.reason ? `: ${entry.reason}` : ""}`;
    case "draft":
      return [
        `${draftVerb(entry)} ${by}`,
        entry.override && "overriding the gate",
        entry.absorbs && `absorbing ${entry.absorbs.join(", ")}`,
        entry.imported?.history,
      ]
        .filter(Boolean)
        .join(", ");
  }
}

function draftVerb({ imported, base }: Draft): string {
  if (imported) return "imported";
  return base ? "patched" : "drafted";
}

export function describeOutcome(outcome: Outcome): string {
  const name = `${pullName(outcome)}${outcome.purpose === "revert" ? " (a rollback)" : ""}`;
  const by = outcome.by ? ` by ${outcome.by}` : "";
  switch (outcome.event) {
    case "opened":
      return `${name} opened${by}${outcome.purpose === PURPOSE.ratify ? ", to review files that had no approval" : ""}`;
    case "merged":
      return `${name} merged${by}${outcome.venue === VENUE.local ? "; this approval counts on this machine alone" : ""}`;
    case "unproven":
      return `${name} publishes nothing: ${outcome.reason}`;
    case "closed":
      return `${name} closed without merging`;
    case "withdrawn":
      return `${name} withdrawn by the bot`;
    case "reverted":
      return `${name} reverted${by}`;
  }
}
