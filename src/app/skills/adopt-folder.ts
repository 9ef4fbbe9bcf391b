import { basename, join } from "node:path";
import { distinct } from "../../model/collections.ts";
import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import type { Draft } from "../../model/ledger.ts";
import { freeze, SKILL_FILE, versionOf } from "../../rules/skills/files.ts";
import { skillProblems } from "../../rules/skills/validate.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import { isPlainFile, namesIn } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import { requireClean } from "./clean-files.ts";
import { adoptSkills } from "./lifecycle.ts";

/** Asks for one pull request with the skill in a folder, or with each of the skills in it, under their own names. */
export async function adoptFolder(
  machine: Machine,
  caller: Caller,
  folder: string,
): ReturnType<typeof adoptSkills> {
  const candidates = [folder, ...(await namesIn(folder).catch(() => [])).map((name) => join(folder, name))];
  const skillFolders = candidates.filter((path) => isPlainFile(join(path, SKILL_FILE)));
  if (skillFolders.length === 0)
    throw new WikiSkillError("not-found", `Neither ${folder} nor any folder in it has a ${SKILL_FILE}.`);

  const skillLedger = await machine.knowledge.skillLedger();
  const drafts: Draft[] = [];
  const originals: string[] = [];
  for (const path of skillFolders[0] === folder ? [folder] : skillFolders) {
    const skill = basename(path);
    const original = await readAuthoredSkill(path);
    const files = await requireClean(original, machine.identity.redactor());
    const problems = skillProblems(skill, files);
    if (problems.length > 0) throw invalidInput(`Nothing was stored: ${path}: ${problems.join("; ")}.`);
    const envelope = await machine.identity.envelope();
    const at = skillLedger.nextTime(skill, envelope.at);
    drafts.push({
      ...envelope,
      at,
      type: "draft",
      skill,
      files: freeze(files),
      byPerson: true,
      imported: { history: "Adopted from a folder." },
    });
    originals.push(versionOf(original));
  }
  await machine.sharing.write(originOf(caller, folder), drafts);
  await machine.state.installs.update(({ originals: known = [] }) => ({
    originals: distinct([...known, ...originals]),
  }));
  return adoptSkills(
    machine,
    drafts.map(({ skill }) => skill),
  );
}
