import { randomUUID } from "node:crypto";
import { codeOf } from "../model/errors.ts";
import { contentId, dayOf } from "../model/ids.ts";
import type { Receipt } from "../model/usage.ts";
import { installedSkills } from "./installs.ts";
import type { Caller, Machine } from "./machine.ts";

/** Notes that an agent loaded a skill, if WikiSkill installed it. Only the team's skills are the team's business. */
export async function noteSkillLoad(
  machine: Machine,
  caller: Caller,
  skill: string,
  via: Receipt["via"],
): Promise<void> {
  const installed = (await installedSkills(machine)).find(({ name }) => name === skill);
  if (!installed) return;
  try {
    const branch = await machine.branchFor(caller.cwd);
    await machine.store.usage.append(installed.proof.venue === "github" ? branch : "local", {
      at: new Date().toISOString(),
      skill,
      via,
    });
  } catch (error) {
    // A project that is off leaves no trace.
    if (codeOf(error) !== "refused") throw error;
  }
}

export async function allReceipts(machine: Machine): Promise<Receipt[]> {
  const filed = (await machine.view()).usage.flatMap((file) => file.receipts);
  return [...filed, ...(await machine.store.usage.waiting())];
}

/** Turns each finished day into this machine's usage file for it. */
export function fileUsage(machine: Machine): Promise<void> {
  return machine.store.usage.closeDays(
    dayOf(new Date().toISOString()),
    async ({ day, branch, key, receipts }) => {
      const at = `${day}T23:59:59.999Z`;
      const file = {
        ...(await machine.envelope()),
        type: "usage" as const,
        id: contentId(at, key),
        at,
        receipts,
      };
      await machine.write({ [branch]: [{ ...file, machine: await machineId(machine) }] });
    },
  );
}

/** Random, so that it tells machines apart and says nothing about any. */
export async function machineId({ store }: Machine): Promise<string> {
  let id: string = randomUUID();
  await store.syncState.update(({ machine = id }) => {
    id = machine;
    return { machine };
  });
  return id;
}
