import { codeOf, messageOf } from "../../model/errors.ts";
import { NEXT_SYNC_LOCK } from "../../system/background.ts";
import { type Needs, openMachine } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import { init } from "./init.ts";
import { type Synced, sync } from "./sync.ts";

export interface WorkerJob extends Pick<MachineOptions, "packageDir" | "root" | "overrides" | "remote"> {
  /** Nobody waits for a `sync-soon`, so it leaves the work to another that is waiting already. */
  task: "sync" | "sync-soon" | "index";
}

export interface WorkerAnswer {
  synced?: Synced;
  /** What joining the team had to say. */
  joined?: string;
}

export async function doWorkerJob(
  { task, ...options }: WorkerJob,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<WorkerAnswer> {
  const machine = openMachine({ ...options, env, signal, kind: "worker" });
  if (task === "index") {
    await machine.store.create();
    await machine.state.withLock("index", () => machine.knowledge.read());
    return {};
  }
  if (task === "sync-soon" && !(await waitAsNext(machine))) return {};
  if (!machine.sharing.hasYetToJoin()) return { synced: await sync(machine) };
  try {
    const { remote, notice, steps, warnings } = await init(machine, { remote: options.remote });
    return {
      synced: await sync(machine),
      joined: [`Joined ${remote}.`, notice, ...steps, ...warnings].join(" "),
    };
  } catch (error) {
    return { synced: await sync(machine, undefined, messageOf(error)) };
  }
}

/** Waits for the sync that is at work. False if another process is next, and will do all that this one would. */
async function waitAsNext({ state }: Needs<"state">): Promise<boolean> {
  try {
    return await state.withLock(NEXT_SYNC_LOCK, () => state.withLock("sync", async () => true), 0);
  } catch (error) {
    if (codeOf(error) === "busy") return false;
    throw error;
  }
}
