import { groupBy } from "../../model/collections.ts";
import type { Happening } from "../../model/session-events.ts";
import type { LoadedSkill } from "../../rules/session/findings.ts";
import type { Caller } from "../machine/caller.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import type { SessionHost } from "./session-host.ts";
import { noteSkillLoad } from "./usage.ts";

/** Leaves a receipt for each of our skills that an event loads, and returns them. */
export async function noteSkillLoads(
  host: SessionHost,
  caller: Caller,
  happening: Happening,
): Promise<LoadedSkill[] | undefined> {
  const { machine } = host;
  const named = skillsNamedBy(happening);
  if (named.length === 0) return [];
  const via = happening.kind === "after-tool" ? "skill-load" : "name-gesture";
  return host.attempt("Noting a skill", async () => {
    const ours = (await installedSkills(machine)).filter(({ name }) => named.includes(name));
    const { warningOn } = await import("../skills/standing.ts");
    const loaded: LoadedSkill[] = [];
    // One skill is installed into several folders.
    for (const [name, [skill]] of groupBy(ours, (each) => each.name)) {
      await noteSkillLoad(machine, caller, name, via);
      loaded.push({ name, warning: await host.attempt("Checking a skill", () => warningOn(machine, skill)) });
    }
    return loaded;
  });
}

function skillsNamedBy(happening: Happening): readonly string[] {
  if (happening.kind === "skill-named") return [happening.skill];
  return ("skills" in happening && happening.skills) || [];
}
