import type { Branch } from "../../model/layout.ts";
import { ofType, type Rollback, VENUE, type VenueName } from "../../model/ledger.ts";
import { hasTeamBot } from "../approval/connection.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originInStore, originOf } from "../machine/sharing.ts";
import { advanceLocalProposals } from "../proposals/local.ts";
import { envelopeFor } from "./envelope.ts";

/** Something that has been asked of the reviewers. */
export interface Request {
  ok: true;
  /** It is for the team, and waits for a sync. */
  needsSync: boolean;
  note: string;
}

/** Asks for the pull request that reverts or archives a skill, unless that has been asked already. */
export async function askToRemove(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge">,
  caller: Caller,
  { name: skill, tree, venue }: { name: string; tree: string; venue: VenueName },
  { reason, cause }: Pick<Rollback, "reason" | "cause">,
): Promise<Branch> {
  const isTeams = venue === VENUE.team || (await isApprovedByEach(machine, skill));
  const origin = originInStore(!isTeams);
  const branch = await machine.sharing.branchFor(origin);
  const skillLedger = await machine.knowledge.skillLedger();
  const open = skillLedger.rollbackOf(skill, tree);
  if (open && open.cause !== "idle") return branch;
  // The request has to reach the team, but words from a private project need not.
  const here = await machine.sharing.placementFor(originOf(caller));
  const mayExplain = here.branch === "shared" || (here.branch === "local" && branch === "local");
  const envelope = await envelopeFor(machine, skill);
  const explained = mayExplain && reason ? await machine.identity.redactor().text(reason) : undefined;
  return machine.sharing.write(origin, [
    { ...envelope, type: "rollback", skill, tree, cause, reason: explained },
  ]);
}

/** A team without GitHub shares its drafts, and each machine approves them. So each is asked to take one back. */
async function isApprovedByEach(machine: Needs<"settings" | "knowledge">, skill: string): Promise<boolean> {
  const { ledger, localIds } = await machine.knowledge.ledger();
  return (
    !hasTeamBot(machine.settings()) &&
    ofType(ledger, "draft").some((draft) => draft.skill === skill && !localIds.has(draft.id))
  );
}

/** Hands a request to whoever opens proposals for it, and says what comes next. */
export async function passOn(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  branch: Branch,
  skill: string,
  done: string,
): Promise<Request> {
  const needsSync = branch === "shared";
  if (needsSync && hasTeamBot(machine.settings()))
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
