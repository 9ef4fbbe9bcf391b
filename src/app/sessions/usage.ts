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
  const available = distinct(
    installed.filter(({ proof }) => wanted === "local" || proof.venue === VENUE.team).map(({ name }) => name),
  );
  const whole: SessionRow = {
    ...row,
    project: (await machine.identity.project(caller.cwd)).id,
    available,
    loaded: row.loaded.filter((skill) => available.includes(skill)),
  };
  const named = wanted === "local" ? whole : withOnly(whole, (id) => library.isShared(id));
  const day = dayOf(row.at);
  if (named !== whole)
    await machine.sharing.noteUsage({ ...origin, buildsOnLocal: true }, day, { wholeRows: [whole] }, row.id);
  await machine.sharing.noteUsage(origin, day, { sessions: [named] }, row.id);
}

/** The other lessons still count, but have no id. */
function withOnly(row: SessionRow, mayName: (id: string) => boolean): SessionRow {
  const { shown, failures, episodes } = row;
  const ids = distinct([
    ...shown,
    ...Object.keys(failures),
    ...(episodes ?? []).map(({ patternId }) => patternId),
  ]);
  if (ids.every(mayName)) return row;
  return {
    ...row,
    shown: shown.filter(mayName),
    unnamed: shown.filter((id) => !mayName(id)).length,
    failures: Object.fromEntries(Object.entries(failures).filter(([id]) => mayName(id))),
    episodes: episodes?.map(({ patternId, ...rest }) =>
      patternId === undefined || mayName(patternId) ? { patternId, ...rest } : { ...rest, unnamed: true },
    ),
  };
}
