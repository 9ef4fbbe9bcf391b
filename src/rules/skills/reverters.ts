import { after, byTime } from "../../model/ids.ts";
import { type LedgerEntry, type Outcome, ofType } from "../../model/ledger.ts";

/**
 * The bot of 0.1.0 credited every revert of a skill to the first rollback that was merged after its publication.
 * A ledger never changes, and a repository may still run that bot, so the credit is put right as it is read.
 */
export function withTrueReverters(ledger: readonly LedgerEntry[]): readonly LedgerEntry[] {
  const outcomes = ofType(ledger, "outcome");
  const reverts = outcomes.filter(({ event }) => event === "reverted");
  if (reverts.length < 2) return ledger;

  const requests = ofType(ledger, "rollback");
  /** Each merged rollback, with the revert of the version that it asked to take back. */
  const rollbacks = outcomes.flatMap((merge) => {
    const request = merge.event === "merged" ? requests.find(({ id }) => id === merge.source) : undefined;
    const own = reverts.find(({ skill, tree }) => skill === request?.skill && tree === request.tree);
    return own ? [{ merge, commit: own.commit, at: after(merge.at, [merge]) }] : [];
  });

  const corrected = (revert: Outcome): Outcome => {
    const ofSkill = rollbacks.filter(({ merge }) => merge.skill === revert.skill);
    const credited = ofSkill.find(({ merge, at }) => merge.by === revert.by && at === revert.at);
    if (!credited || credited.commit === revert.commit) return revert;
    // With no rollback of its own it was pushed, and only git knows by whom.
    const actual = ofSkill.findLast(({ commit }) => commit === revert.commit);
    return { ...revert, by: actual?.merge.by, at: actual?.at ?? after(revert.at, [revert]) };
  };
  const corrections = new Map<LedgerEntry, Outcome>(reverts.map((revert) => [revert, corrected(revert)]));
  const isSound = [...corrections].every(([stored, read]) => stored === read);
  return isSound ? ledger : ledger.map((entry) => corrections.get(entry) ?? entry).sort(byTime);
}
