import { withLock } from "../../system/lock.ts";
import { isOnGitHub } from "../approval/connection.ts";
import { localVenue } from "../approval/venue.ts";
import type { Machine } from "../machine/machine.ts";
import { usageSince } from "../sessions/usage.ts";
import { advanceProposals, type Progress } from "./advance.ts";

/** Does on this machine what the Action does on GitHub, for the drafts that no Action will see. */
export async function advanceLocalProposals(machine: Machine): Promise<Progress> {
  const [rules, settings] = [await machine.rules(), await machine.settings()];
  const hasAction = isOnGitHub(settings);
  return withLock(machine.store, "proposals", async () => {
    const { ledger: all, localIds } = await machine.ledger();
    const ledger = hasAction ? all.filter(({ id }) => localIds.has(id)) : all;
    if (hasAction && ledger.length === 0) return { steps: [], held: [] };
    const venue = await localVenue(machine);
    const policy = { ...venue.policyAt(), autoPropose: rules.policy.autoPropose && !hasAction };
    return advanceProposals(
      venue,
      { ...rules, policy },
      {
        wiki: await machine.wikiFor("local"),
        ledger,
        usageSince: (time) => usageSince(machine, time),
        write: (local) => machine.write({ local }),
      },
    );
  });
}
