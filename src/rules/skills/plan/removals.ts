import { contentId } from "../../../model/ids.ts";
import { ofType, type Rollback } from "../../../model/ledger.ts";
import { FORMAT } from "../../../model/version.ts";
import type { Intent } from "../intents.ts";
import { isArchival } from "../skill-ledger.ts";
import type { Situation } from "./situation.ts";

/** The bot asks only once to remove a version whose pattern was retracted. */
export function removalRequest(
  { skillLedger, rules, now }: Situation,
  skill: string,
  tree: string,
  retracted: string,
): Rollback | undefined {
  const wasAsked = ofType(skillLedger.entries, "rollback").some(
    (asked) => asked.skill === skill && asked.tree === tree && asked.retracted,
  );
  if (wasAsked) return undefined;
  const at = skillLedger.nextTime(skill, now);
  return {
    format: FORMAT,
    id: contentId(at, `retracted ${skill} ${tree}`),
    at,
    writer: rules.policy.bot,
    type: "rollback",
    skill,
    tree,
    retracted,
    reason: `its pattern ${retracted} was retracted`,
  };
}

/** A revert for each request that still stands. `fresh` are those that the ledger does not hold yet. */
export function revertsIn({ skills, skillLedger, wiki }: Situation, fresh: readonly Rollback[]): Intent[] {
  return [...skills].flatMap(([skill, { tree, approved = tree }]): Intent[] => {
    const request =
      skillLedger.rollbackOf(skill, approved) ??
      skillLedger.rollbackOf(skill, tree) ??
      fresh.find((asked) => asked.skill === skill);
    if (!request || (request.retracted && !wiki.isRetracted(request.retracted))) return [];
    const earlier = skillLedger.publications.findLast(
      (merge) => merge.skill === skill && merge.tree !== request.tree,
    );
    const restore = isArchival(request) || request.retracted ? undefined : earlier?.tree;
    return [{ purpose: "revert", skill, source: request.id, request, restore }];
  });
}
