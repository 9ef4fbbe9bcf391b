import { WikiSkillError } from "../../model/errors.ts";
import { teamName, withoutCredentials } from "../../model/remote.ts";
import { forgetRemote } from "../../store/sync/exchange.ts";
import type { Machine } from "../machine/machine.ts";
import { enforceReadOnly } from "../machine/read-only.ts";
import { reconcileSkills } from "../skills/installs.ts";

export interface Left {
  ok: true;
  remote: string;
  records: number;
  /** The team's skills, whose reverts this machine could no longer learn of. */
  withdrawn: string[];
  warnings: string[];
}

/** Leaves the team, with no need of the network. Every record stays, as this machine's own. */
export async function leave(machine: Machine): Promise<Left> {
  const { remote, readOnly } = machine.settings();
  if (!remote) throw new WikiSkillError("not-joined", "This machine has joined no team.");
  return machine.state.withLock("sync", async () => {
    const hasUnsent = await machine.sharing.hasUnsent();
    // From here on every write is local, so none can arrive on the branch that is about to go.
    await machine.state.settings.update(() => ({ readOnly: true }));
    const trouble = await machine.store.committer.commit();
    if (trouble) {
      await machine.state.settings.update(() => ({ readOnly }));
      throw new WikiSkillError("git-failed", trouble);
    }
    const purged = [...(await machine.knowledge.purged())];
    await machine.store.committer.withBranches(async () =>
      forgetRemote(machine.repo, await machine.identity.author(), (ids) =>
        machine.store.kept.add([{ ids, reason: "other-team", team: teamName(remote), projects: [] }]),
      ),
    );

    await machine.state.purges.update(() => ({ approved: purged, withheld: [] }));
    await machine.state.trust.overwrite({});
    await machine.state.sync.update(() => ({
      meantFor: [],
      settledPulls: [],
      refused: [],
      withheld: [],
      succeededAt: undefined,
      failure: undefined,
    }));
    await machine.state.settings.update(() => ({
      remote: undefined,
      apiUrl: undefined,
      skillsBranch: undefined,
      readOnly: undefined,
      trustProtectedBranch: undefined,
    }));
    await enforceReadOnly(machine);
    const { withdrawn, notes } = await reconcileSkills(machine, undefined);
    return {
      ok: true,
      remote: withoutCredentials(remote),
      records: (await machine.knowledge.read()).catalog.statistics.totals.records,
      withdrawn,
      warnings: [...notes, ...(hasUnsent ? ["Some records had not reached the team yet."] : [])],
    };
  });
}
