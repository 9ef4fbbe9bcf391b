import { messageOf } from "../../model/errors.ts";
import { openMachine } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import { init } from "./init.ts";
import { type Synced, sync } from "./sync.ts";

export interface WorkerJob extends Pick<MachineOptions, "packageDir" | "root" | "overrides" | "remote"> {
  task: "sync" | "index";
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
