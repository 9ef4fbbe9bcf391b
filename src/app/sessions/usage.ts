import { sep } from "node:path";
import { distinct } from "../../model/collections.ts";
import { dayOf } from "../../model/ids.ts";
import { VENUE } from "../../model/ledger.ts";
import type { Receipt, SessionRow } from "../../model/usage.ts";
import { realPath } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import { installedSkills } from "../machine/skill-dirs.ts";

// Only what the team already knows of, its own skills and pattern ids, is ever named in a shared usage file.

/** Notes that an agent loaded a skill, if WikiSkill installed it. */
export async function noteSkillLoad(
  machine: Needs<"options" | "settings" | "sharing" | "state">,
  caller: Caller,
  skill: string,
  via: Receipt["via"],
): Promise<void> {
  const installed = (await installedSkills(machine)).find(({ name }) => name === skill);
  if (!installed) return;
  const at = new Date().toISOString();
  const origin = { ...originOf(caller), buildsOnLocal: installed.proof.venue === VENUE.local };
  await machine.sharing.noteUsage(origin, dayOf(at), { receipts: [{ at, skill, via }] });
}

/** Writes, or writes again, one agent session's row. */
export async function noteSession(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "state">,
  caller: Caller,
  row: Omit<SessionRow, "available">,
): Promise<void> {
  if (!machine.settings().trackSessions) return;
  const origin = originOf(caller);
  const { branch: wanted } = await machine.sharing.placementFor(origin);
  if (wanted === "off") return;
  const library = await machine.knowledge.library("all");
  const isAround = (checkout: string): boolean =>
    `${realPath(caller.cwd)}${sep}`.startsWith(`${checkout}${sep}`);
  const installed = (await installedSkills(machine)).filter(
    ({ checkout }) => !checkout || isAround(checkout),
  );
  const mayName = (id: string): boolean => wanted === "local" || library.isShared(id);
  const available = distinct(
    installed.filter(({ proof }) => wanted === "local" || proof.venue === VENUE.team).map(({ name }) => name),
  );
  const named: SessionRow = {
    ...row,
    project: (await machine.identity.project(caller.cwd)).id,
    episodes: row.episodes?.filter(({ patternId }) => patternId === undefined || mayName(patternId)),
    available,
    loaded: row.loaded.filter((skill) => available.includes(skill)),
    shown: row.shown.filter(mayName),
    failures: Object.fromEntries(Object.entries(row.failures).filter(([id]) => mayName(id))),
  };
  await machine.sharing.noteUsage(origin, dayOf(row.at), { sessions: [named] }, row.id);
}
