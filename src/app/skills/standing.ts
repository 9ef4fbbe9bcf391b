import { skillWarning } from "../../rules/session/skill-warnings.ts";
import { citedPattern } from "../../rules/skills/compose.ts";
import { projectsOfSkill } from "../../rules/skills/files.ts";
import { driftOf } from "../../rules/skills/following.ts";
import type { Installed } from "../../store/skills/installed-skills.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import type { Needs } from "../machine/machine.ts";

/** What an agent that loads a skill should know: a person's merge may be days behind what the team has learned. */
export async function warningOn(
  machine: Needs<"knowledge" | "repo">,
  { name, proof: { tree } }: Installed,
): Promise<string | undefined> {
  const skillLedger = await machine.knowledge.skillLedger();
  const { files } = await readSkillTree(machine.repo, name, tree);
  const wiki = await machine.knowledge.wikiFor("local");
  const patternId = citedPattern(files);
  return skillWarning(name, {
    rollback: skillLedger.rollbackOf(name, tree),
    drift: driftOf(name, files, skillLedger, wiki),
    pattern: patternId === undefined ? undefined : wiki.findFor(patternId, projectsOfSkill(files)),
  });
}
