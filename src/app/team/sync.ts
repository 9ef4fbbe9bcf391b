import { pack } from "../../git/packing.ts";
import { messageOf } from "../../model/errors.ts";
import type { Held } from "../../rules/skills/intents.ts";
import type { Exchange } from "../../store/sync/exchange.ts";
import { unapprovedWarning } from "../approval/connection.ts";
import type { Machine } from "../machine/machine.ts";
import { enforceReadOnly } from "../machine/read-only.ts";
import { warningsOf } from "../machine/warnings.ts";
import { advanceLocalProposals } from "../proposals/local.ts";
import { reconcileSkills } from "../skills/installs.ts";
import type { Traffic } from "./exchange-records.ts";
import { exchangeRecords } from "./exchange-records.ts";
import { erasePurged } from "./purge.ts";
import { fileUsage } from "./usage-files.ts";

export interface Synced {
  /** False if the remote could not be fetched or pushed to. Nothing is lost. */
  ok: boolean;
  error?: string;
  pulled: number;
  pushed: number;
  /** Skills that this sync installed or updated. */
  installed: string[];
  withdrawn: string[];
  /** Skills on the branch that this machine does not install. */
  withheld: Held[];
  vanished: number;
  warnings: string[];
}

/** Exchanges records with the remote, then installs and withdraws skills. A host that could not join its team says why. */
export async function sync(
  machine: Machine,
  vanished?: Exchange["vanished"],
  joinFailure?: string,
): Promise<Synced> {
  const { store } = machine;
  await store.create();
  return machine.state.withLock("sync", async () => {
    const traffic: Traffic = { pulled: 0, pushed: 0, warnings: [] };
    await enforceReadOnly(machine);
    await fileUsage(machine).catch((error: unknown) => traffic.warnings.push(messageOf(error)));
    traffic.warnings.push(await machine.store.committer.commit());
    const isJoined = machine.settings().remote !== undefined;
    const exchangeFailure = isJoined
      ? await exchangeRecords(machine, traffic, vanished).catch(messageOf)
      : undefined;
    const failure = joinFailure ?? exchangeFailure;

    machine.progress("Checking skills");
    await advanceLocalProposals(machine);
    const { installed, withdrawn, withheld, notes } = await reconcileSkills(machine, traffic.team);
    const { failure: lastFailure, withheld: lastWithheld } = await machine.state.sync.read();
    await machine.state.sync.update(() => ({
      failure,
      withheld,
      ...(isJoined && !failure && { succeededAt: new Date().toISOString() }),
    }));
    await erasePurged(machine, traffic.wasRewritten ?? false)
      .then(() => pack(store.repo))
      .catch((error: unknown) => traffic.warnings.push(messageOf(error)));

    const { pulled, pushed } = traffic;
    const isNews =
      failure !== lastFailure ||
      JSON.stringify(withheld) !== JSON.stringify(lastWithheld) ||
      pulled + pushed + installed.length + withdrawn.length > 0;
    const text =
      failure ??
      `Pulled ${pulled}, pushed ${pushed}, installed ${installed.length}, withdrew ${withdrawn.length}${withheld.length > 0 ? `, withheld ${withheld.map(({ skill }) => skill).join(", ")}` : ""}.`;
    if (isNews)
      machine.state.activity.append({
        kind: "sync",
        ok: !failure,
        text,
        details: { pulled, pushed, installed, withdrawn, withheld },
      });

    const warnings = [
      ...traffic.warnings,
      traffic.team && unapprovedWarning(traffic.team),
      ...notes,
      ...(failure ? [] : await warningsOf(machine)),
    ];
    return {
      ok: !failure,
      error: failure,
      pulled: traffic.pulled,
      pushed: traffic.pushed,
      installed,
      withdrawn,
      withheld,
      vanished: (await machine.knowledge.read()).vanished,
      warnings: warnings.filter((warning) => warning !== undefined),
    };
  });
}
