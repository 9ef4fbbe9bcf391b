import type { Policy } from "../../model/policy.ts";
import type { Merge } from "../../model/pulls.ts";

export function sameLogin(a: string, b: string): boolean {
  return a.replace(/^@/, "").toLowerCase() === b.replace(/^@/, "").toLowerCase();
}

export function isReviewer(
  { reviewers }: Pick<Policy, "reviewers">,
  user: { login: string; id?: number },
): boolean {
  return (
    reviewers.length === 0 ||
    reviewers.some((reviewer) =>
      typeof reviewer === "number" ? reviewer === user.id : sameLogin(reviewer, user.login),
    )
  );
}

/** Why a merge approves nothing under the policy of its time; undefined if it does approve. */
export function objectionTo({ by, pushed, flaw, mayBeBot }: Merge, policy: Policy): string | undefined {
  if (pushed) return "its commits were pushed to the branch; nobody merged it";
  if (flaw) return flaw;
  if (!by) return "the forge does not say who merged it";
  const isAnyoneAllowed = policy.reviewers.length === 0;
  if ((mayBeBot || isAnyoneAllowed) && sameLogin(by.login, policy.bot) && by.isPerson)
    return `it was merged by the bot, ${by.login}`;
  if (mayBeBot && isAnyoneAllowed)
    return "the policy lists no reviewer, and this forge does not tell a bot from a person";
  if (!by.isPerson) return `it was merged by ${by.login}, which is not a person`;
  if (!isReviewer(policy, by)) return `it was merged by ${by.login}, who was not a reviewer`;
  return undefined;
}

/** A topic makes up for one thing only: that the person who merged was not a reviewer. */
export function canBeVouchedFor({ by, pushed, flaw }: Merge, policy: Policy): boolean {
  return !pushed && !flaw && by?.isPerson === true && !sameLogin(by.login, policy.bot);
}
