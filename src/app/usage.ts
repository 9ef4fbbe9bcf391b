import { randomUUID } from "node:crypto";
import { codeOf } from "../model/errors.ts";
import { contentId, dayOf } from "../model/ids.ts";
import { joinUsage, type Receipt, type Usage } from "../model/usage.ts";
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
    const at = new Date().toISOString();
    await machine.store.usage.note(dayOf(at), installed.proof.venue === "github" ? branch : "local", {
      receipts: [{ at, skill, via }],
    });
  } catch (error) {
    // A project that is off leaves no trace.
    if (codeOf(error) !== "refused") throw error;
  }
}

/** The whole team's usage from the day of `since` on, with what still waits for its daily file. */
export async function usageSince(machine: Machine, since?: string): Promise<Usage> {
  const filed = [...(await machine.read()).catalog.usage(since)].flatMap(({ entries }) => entries);
  return joinUsage([...filed, await machine.store.usage.waiting()]);
}

/** Turns each finished day into this machine's usage file for it. */
export function fileUsage(machine: Machine): Promise<void> {
  return machine.store.usage.closeDays(
    dayOf(new Date().toISOString()),
    async ({ day, branch, key, usage }) => {
      const at = `${day}T23:59:59.999Z`;
      const file = {
        ...(await machine.envelope()),
        type: "usage" as const,
        id: contentId(at, key),
        at,
        ...usage,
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
