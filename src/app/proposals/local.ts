import { hasTeamBot } from "../approval/connection.ts";
import { localVenue } from "../approval/venue.ts";
import type { Needs } from "../machine/machine.ts";
import { originInStore } from "../machine/sharing.ts";

import { advanceProposals, type Progress } from "./advance.ts";

/** Does on this machine what the Action does on GitHub, for the drafts that no Action will see. */
export async function advanceLocalProposals(
  machine: Needs<"settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
): Promise<Progress> {
  const rules = await machine.knowledge.rules();
  const settings = machine.settings();
  const hasAction = hasTeamBot(settings);
  return machine.state.withLock("proposals", async () => {
    const { ledger: all, localIds } = await machine.knowledge.ledger();
    const ledger = hasAction ? all.filter(({ id }) => localIds.has(id)) : all;
    if (hasAction && ledger.length === 0) return { steps: [], held: [] };
    const venue = await localVenue(machine);
    const policy = { ...venue.policyAt(), autoPropose: rules.policy.autoPropose && !hasAction };
    return advanceProposals(
      venue,
      { ...rules, policy },
      {
        wiki: await machine.knowledge.wikiFor("local"),
        ledger,
        votes: await machine.knowledge.votes(),
        usageSince: (time) => machine.knowledge.usageSince(time),
        write: async (entries) => {
          await machine.sharing.write(originInStore(true), entries);
        },
      },
    );
  });
}
