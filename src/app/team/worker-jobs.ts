import { messageOf } from "../../model/errors.ts";
import { Machine, type MachineOptions } from "../machine/machine.ts";
import { init } from "./init.ts";
import { type Synced, sync } from "./sync.ts";

export interface UpkeepJob extends Pick<MachineOptions, "packageDir" | "root" | "overrides" | "remote"> {
  task: "sync" | "index";
}

export interface UpkeepAnswer {
  synced?: Synced;
  /** What joining the team had to say. */
  joined?: string;
}

export async function doUpkeep(
  { task, ...options }: UpkeepJob,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<UpkeepAnswer> {
  const machine = new Machine({ ...options, env, signal, isBackground: true });
  if (task === "index") return machine.read().then(() => ({}));
  if (!(await machine.hasYetToJoin())) return { synced: await sync(machine) };
  try {
    const { remote, notice, steps, warnings } = await init(machine, { remote: options.remote });
    return {
      synced: await sync(machine),
      joined: [`Joined ${remote}.`, notice, ...steps, ...warnings].join(" "),
    };
  } catch (error) {
    const [synced, failure] = [await sync(machine), messageOf(error)];
    await machine.store.syncState.update(() => ({ failure }));
    return { synced: { ...synced, ok: false, error: failure } };
  }
}
