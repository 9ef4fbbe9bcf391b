import { distinct } from "../../model/collections.ts";
import { contentId, digest } from "../../model/ids.ts";
import { VENUE } from "../../model/ledger.ts";
import { today } from "../../system/clock.ts";
import { dshSkillDir } from "../../system/environment.ts";
import type { Needs } from "../machine/machine.ts";
import { machineId } from "../machine/machine-id.ts";
import { originInStore } from "../machine/sharing.ts";
import { agentSkillDirs, skillDirs } from "../machine/skill-dirs.ts";

/** Turns each finished day into this machine's usage file for it. */
export async function fileUsage(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "state" | "store">,
): Promise<void> {
  await noteOtherHosts(machine);
  await machine.store.usage.closeDays(today(), async ({ day, branch, key, usage }) => {
    const at = `${day}T23:59:59.999Z`;
    const file = {
      ...(await machine.identity.envelope()),
      type: "usage" as const,
      id: contentId(at, key),
      at,
      ...usage,
    };
    await machine.sharing.write(originInStore(branch === "local"), [
      { ...file, machine: await machineId(machine) },
    ]);
  });
}

/** Skills in the folder of no connected agent are read by agents that leave no receipts, so their silence is no idleness. */
async function noteOtherHosts(machine: Needs<"options" | "settings" | "sharing" | "state">): Promise<void> {
  const dsh = dshSkillDir(machine.options.env);
  const others = machine.options.overrides?.skillDirs
    ? []
    : (await skillDirs(machine)).filter(
        ({ path }) => path !== dsh && !agentSkillDirs(machine).includes(path),
      );
  const installed = others.flatMap((dir) => dir.list());
  for (const venue of Object.values(VENUE)) {
    const available = distinct(
      installed.filter(({ proof }) => proof.venue === venue).map(({ name }) => name),
    );
    if (available.length === 0 || !machine.settings().trackSessions) continue;
    const id = digest(`${await machineId(machine)} ${today()} ${venue}`, 12);
    const row = {
      id,
      at: new Date().toISOString(),
      observed: false,
      available,
      shown: [],
      loaded: [],
      failures: {},
    };
    await machine.sharing.noteUsage(originInStore(venue === VENUE.local), today(), { sessions: [row] }, id);
  }
}
