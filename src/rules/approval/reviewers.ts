import type { Policy } from "../../model/policy.ts";
import type { Merge } from "../../model/pulls.ts";

export function sameLogin(a: string, b: string): boolean {
  return a.replace(/^@/, "").toLowerCase() === b.replace(/^@/, "").toLowerCase();
}

export function isReviewer({ reviewers }: Policy, user: { login: string; id?: number }): boolean {
  return (
    reviewers.length === 0 ||
    reviewers.some((reviewer) =>
      typeof reviewer === "number" ? reviewer === user.id : sameLogin(reviewer, user.login),
    )
  );
}

/** Why a merge approves nothing under the policy of its time; undefined if it does approve. */
export function objectionTo({ by, pushed }: Merge, policy: Policy): string | undefined {
  if (pushed) return "its commits were pushed to the branch; nobody merged it";
  if (!by) return "GitHub does not say who merged it";
  if (!by.isPerson) return `it was merged by ${by.login}, which is not a person`;
  if (!isReviewer(policy, by)) return `it was merged by ${by.login}, who was not a reviewer`;
  return undefined;
}
