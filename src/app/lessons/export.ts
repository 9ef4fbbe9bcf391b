import { join } from "node:path";
import { entryPath } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { skillFolder } from "../../model/layout.ts";
import { formatJson } from "../../model/text.ts";
import { compileWiki } from "../../rules/pages/compile.ts";
import type { Page } from "../../rules/pages/paging.ts";
import { Checkout } from "../../store/records/checkout.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import { kindOf, namesIn, writeFiles } from "../../system/disk.ts";
import type { Machine } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { warningsOf } from "../machine/warnings.ts";

const MARK = ".wikiskill-export";

/** Writes all that this machine knows, laid out as an experience repository. The folder must be new, empty or an earlier export. */
export async function exportWiki(
  machine: Machine,
  folder: string,
): Promise<{ ok: true; records: number; local: number; skills: number; warnings: string[] }> {
  const present = (await kindOf(folder)) === "file" ? [folder] : await namesIn(folder);
  if (present.length > 0 && !present.includes(MARK))
    throw new WikiSkillError(
      "refused",
      `${folder} is not empty. Give a new folder, or that of an earlier export.`,
    );

  const { catalog } = await machine.knowledge.read();
  const records = await machine.knowledge.records();
  const { ledger } = await machine.knowledge.ledger();
  const usage = [...catalog.usage()].flatMap(({ entries }) => entries);
  const files = [...records, ...ledger, ...usage].map((entry): Page => [entryPath(entry), formatJson(entry)]);
  machine.progress("Writing the pages");
  await Checkout.replace(
    folder,
    new Map([[MARK, ""], ...files, ...compileWiki({ records, ledger, usage, skipped: [] }, undefined)]),
  );

  const skills = new Map((await installedSkills(machine)).map(({ name, proof }) => [name, proof.tree]));
  for (const [name, tree] of skills)
    await writeFiles(join(folder, skillFolder(name)), (await readSkillTree(machine.repo, name, tree)).files);
  return {
    ok: true,
    records: records.length,
    local: catalog.statistics.totals.local,
    skills: skills.size,
    warnings: await warningsOf(machine),
  };
}
