import { type Entry, entryPath, idInPath } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS, skillFolder } from "../../model/layout.ts";
import { VENUE } from "../../model/ledger.ts";
import { count, formatJson } from "../../model/text.ts";
import { compileWiki } from "../../rules/pages/compile.ts";
import { type SkillFile, textFile } from "../../rules/skills/files.ts";
import { ExportFolder } from "../../store/records/export-folder.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import type { Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { warningsOf } from "../machine/warnings.ts";

const PATHS_NAMED = 5;

/**
 * Writes all that this machine knows, or only what is the team's, laid out as an experience repository.
 * It loses nothing that the folder held.
 */
export async function exportWiki(
  machine: Needs<"options" | "settings" | "knowledge" | "repo" | "state" | "progress">,
  path: string,
  from: "all" | "shared",
): Promise<{ ok: true; records: number; local: number; skills: number; warnings: string[] }> {
  const folder = await ExportFolder.open(path);
  const { catalog } = await machine.knowledge.read();
  const records = await machine.knowledge.records(from);
  const chosen = <Item extends Entry>(drawer: { entries: Item[]; localIds: string[] }): Item[] => {
    const leftOut = new Set(from === "all" ? [] : drawer.localIds);
    return drawer.entries.filter(({ id }) => !leftOut.has(id));
  };
  const ledger = chosen(catalog.ledger);
  const usage = [...catalog.usage()].flatMap(chosen);

  // The store may have been lost, and then the folder has the only copy.
  const known = new Set([
    ...[...records, ...ledger].map(({ id }) => id),
    ...(await machine.knowledge.purged()),
  ]);
  const lacking = folder.paths.filter((file) => isRecordOrLedger(file) && !known.has(idInPath(file)));
  if (lacking.length > 0)
    throw new WikiSkillError(
      "refused",
      `${path} holds ${count(lacking.length, "record")} that ${from === "all" ? "this machine" : "the team"} lacks, such as ${lacking[0]}. It may be the only copy, so nothing was changed. Give a new folder.`,
    );

  machine.progress("Writing the pages");
  const pages = compileWiki({ records, ledger, usage, skipped: [] }, undefined);
  const skills = await skillFiles(machine, from);
  const blocked = await folder.update([
    ...[...records, ...ledger, ...usage].map((entry) => textFile(entryPath(entry), formatJson(entry))),
    ...[...pages].map(([page, text]) => textFile(page, text)),
    ...skills.flat(),
  ]);
  const leftOut = `Left out ${count(blocked.length, "file")}, since a file or link of yours is in the way: ${blocked.slice(0, PATHS_NAMED).join(", ")}.`;
  return {
    ok: true,
    records: records.length,
    local: from === "all" ? catalog.statistics.totals.local : 0,
    skills: skills.length,
    warnings: [...(blocked.length > 0 ? [leftOut] : []), ...(await warningsOf(machine))],
  };
}

function isRecordOrLedger(path: string): boolean {
  return path.endsWith(".json") && [PATHS.raw, PATHS.ledger].some((folder) => path.startsWith(`${folder}/`));
}

/** The files of each installed skill, by their paths in the export. */
async function skillFiles(
  machine: Needs<"options" | "settings" | "state" | "repo">,
  from: "all" | "shared",
): Promise<SkillFile[][]> {
  const installed = (await installedSkills(machine)).filter(
    ({ proof }) => from === "all" || proof.venue === VENUE.team,
  );
  const trees = new Map(installed.map(({ name, proof }) => [name, proof.tree]));
  const skills: SkillFile[][] = [];
  for (const [name, tree] of trees) {
    const { files } = await readSkillTree(machine.repo, name, tree);
    skills.push(files.map((file) => ({ ...file, path: `${skillFolder(name)}/${file.path}` })));
  }
  return skills;
}
