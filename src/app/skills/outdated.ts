import { ofType, VENUE } from "../../model/ledger.ts";
import { once } from "../../model/once.ts";
import type { Drift } from "../../rules/skills/following.ts";
import { driftOf, isBehind } from "../../rules/skills/following.ts";
import type { SkillLedger } from "../../rules/skills/skill-ledger.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import type { Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";

/** The installed skills whose pattern has been revised or retracted since a person approved them. */
export async function outdatedSkills(
  machine: Needs<"options" | "settings" | "knowledge" | "repo" | "state">,
): Promise<{ skill: string; patternId: string; reason: string }[]> {
  const installed = new Map((await installedSkills(machine)).map(({ name, proof }) => [name, proof]));
  if (installed.size === 0) return [];
  const skillLedger = await machine.knowledge.skillLedger();
  const outdated = [];
  const wikis = {
    shared: once(() => machine.knowledge.wikiFor("shared")),
    local: once(() => machine.knowledge.wikiFor("local")),
  };
  for (const [skill, { tree, venue }] of installed) {
    const { files, problems } = await readSkillTree(machine.repo, skill, tree);
    const wiki = await (venue === VENUE.team ? wikis.shared() : wikis.local());
    const drift = problems.length === 0 ? driftOf(skill, files, skillLedger, wiki) : undefined;
    if (!drift || wasKept(skill, tree, drift, skillLedger)) continue;
    const reason = `${skill} is installed, but its pattern has been ${drift.pattern ? "revised" : "retracted"}.`;
    outdated.push({ skill, patternId: drift.patternId, reason });
  }
  return outdated;
}

/** A person has closed the pull request that would have followed this change. */
function wasKept(skill: string, tree: string, { pattern }: Drift, skillLedger: SkillLedger): boolean {
  const asked = pattern
    ? skillLedger.drafts.filter((draft) => draft.skill === skill && !isBehind(draft, pattern))
    : ofType(skillLedger.entries, "rollback").filter((request) => request.tree === tree && request.retracted);
  return asked.some(({ id }) => skillLedger.isDecided(id));
}
