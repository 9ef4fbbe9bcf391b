import { distinct } from "../../model/collections.ts";
import type { Happening } from "../../model/session-events.ts";
import type { Findings } from "../../rules/session/reply.ts";
import type { Caller } from "../machine/caller.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import type { SessionHost } from "./session-host.ts";
import { noteSkillLoad } from "./usage.ts";

/** Leaves a receipt for each of our skills that an event loads, and returns them. */
export async function noteSkillLoads(
  host: SessionHost,
  caller: Caller,
  happening: Happening,
): Promise<Findings["skills"]> {
  const { machine } = host;
  const named = skillsNamedBy(happening);
  if (named.length === 0) return [];
  const via = happening.kind === "after-tool" ? "skill-load" : "name-gesture";
  return host.attempt("Noting a skill", async () => {
    const ours = (await installedSkills(machine)).filter(({ name }) => named.includes(name));
    const names = distinct(ours.map(({ name }) => name));
    for (const name of names) await noteSkillLoad(machine, caller, name, via);
    return names.map((name) => ({ name }));
  });
}

function skillsNamedBy(happening: Happening): readonly string[] {
  if (happening.kind === "skill-named") return [happening.skill];
  return ("skills" in happening && happening.skills) || [];
}
