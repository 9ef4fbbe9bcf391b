import { ofType, type Rollback, type VenueName } from "../../model/ledger.ts";
import type { Branch } from "../../store/records/journal.ts";
import { isOnGitHub } from "../approval/connection.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { advanceLocalProposals } from "../proposals/local.ts";
import { usageBranch } from "../sessions/usage.ts";

/** Something that has been asked of the reviewers. */
export interface Request {
  ok: true;
  /** It is for the team, and waits for a sync. */
  needsSync: boolean;
  note: string;
}

/** Asks for the pull request that reverts or archives a skill, unless that has been asked already. */
export async function askToRemove(
  machine: Machine,
  caller: Caller,
  { name: skill, tree, venue }: { name: string; tree: string; venue: VenueName },
  { reason, cause }: Pick<Rollback, "reason" | "cause">,
): Promise<Branch> {
  const branch = venue === "github" || (await isApprovedByEach(machine, skill)) ? "shared" : "local";
  const standing = await machine.standing();
  const open = standing.rollbackOf(skill, tree);
  if (open && open.cause !== "idle") return branch;
  // The request has to reach the team, but words from a private project need not.
  const mayExplain = branch === "local" || (await usageBranch(machine, caller)) === "shared";
  const envelope = await machine.envelopeFor(skill);
  const explained = mayExplain && reason ? await machine.redactor().text(reason) : undefined;
  await machine.write({
    [branch]: [{ ...envelope, type: "rollback", skill, tree, cause, reason: explained }],
  });
  return branch;
}

/** A team without GitHub shares its drafts, and each machine approves them. So each is asked to take one back. */
async function isApprovedByEach(machine: Machine, skill: string): Promise<boolean> {
  const { ledger, localIds } = await machine.ledger();
  return (
    !isOnGitHub(await machine.settings()) &&
    ofType(ledger, "draft").some((draft) => draft.skill === skill && !localIds.has(draft.id))
  );
}

/** Hands a request to whoever opens proposals for it, and says what comes next. */
export async function passOn(
  machine: Machine,
  branch: Branch,
  skill: string,
  done: string,
): Promise<Request> {
  const needsSync = branch === "shared";
  if (needsSync && isOnGitHub(await machine.settings()))
    return {
      ok: true,
      needsSync,
      note: `${done} The Action opens the pull request after the next sync, for a person to merge.`,
    };
  const waits = (await advanceLocalProposals(machine)).held.find((held) => held.skill === skill);
  return {
    ok: true,
    needsSync,
    note: `${done} ${waits ? `For now ${waits.reason}.` : "A person decides with `wikiskill review`."}`,
  };
}
