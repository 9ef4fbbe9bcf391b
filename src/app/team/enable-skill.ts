import type { Machine } from "../machine/machine.ts";
import { requirePublished } from "../skills/skill-list.ts";
import type { Synced } from "./sync.ts";
import { sync } from "./sync.ts";

/** The skill comes back the way any skill arrives: by a sync that finds its proof. */
export async function enableSkill(machine: Machine, name: string): Promise<Synced> {
  const skill = await requirePublished(machine, name);
  await machine.state.installs.update(({ disabled: { [skill.name]: _, ...disabled } = {} }) => ({
    disabled,
  }));
  return sync(machine);
}
