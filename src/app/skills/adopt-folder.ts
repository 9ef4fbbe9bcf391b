import { basename, dirname, join } from "node:path";
import { ignoredAmong } from "../../git/checkout-files.ts";
import { distinct, stringOf } from "../../model/collections.ts";
import { invalidInput, messageOf, WikiSkillError } from "../../model/errors.ts";
import type { Draft } from "../../model/ledger.ts";
import { citedPattern } from "../../rules/skills/compose.ts";
import type { SkillFile } from "../../rules/skills/files.ts";
import { freeze, SKILL_FILE, textOf, versionOf, withProjects } from "../../rules/skills/files.ts";
import { skillProblems, skillWarnings } from "../../rules/skills/validate.ts";
import { parseDocument } from "../../rules/wiki/front-matter.ts";
import { SkillDir } from "../../store/skills/installed-skills.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import { isPlainFile, namesIn } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import { projectsNamed } from "../machine/config.ts";
import type { Machine } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import { requireClean } from "./clean-files.ts";
import { adoptSkills } from "./lifecycle.ts";

/** Skills may lie in folders by subject. */
const DEEPEST = 3;

/** Asks for one pull request with the skill in a folder, or with each of the skills in it, under their own names. */
export async function adoptFolder(
  machine: Machine,
  caller: Caller,
  folder: string,
  projects?: readonly string[],
): ReturnType<typeof adoptSkills> {
  const { names, warnings } = await draftFolder(machine, caller, folder, projects);
  const request = await adoptSkills(machine, names);
  return { ...request, note: [request.note, ...warnings].join("\n") };
}

/** Stores a draft of each skill, all or none. They have no pattern, and so no gate. */
export async function draftFolder(
  machine: Machine,
  caller: Caller,
  from: string,
  projects: readonly string[] = [],
): Promise<{ ok: true; names: string[]; warnings: string[]; note: string }> {
  const folder = from.replace(/[\\/]skill\.md$/i, "");
  const paths = await skillFoldersIn(folder, DEEPEST);
  if (paths.length === 0)
    throw new WikiSkillError("not-found", `Neither ${folder} nor any folder in it has a ${SKILL_FILE}.`);

  const ids = (await Promise.all(projects.map((name) => projectsNamed(machine, caller, name)))).flat();
  const skillLedger = await machine.knowledge.skillLedger();
  const drafts: Draft[] = [];
  const originals: string[] = [];
  const warnings: string[] = [];
  for (const path of paths) {
    const original = await readAuthoredSkill(path);
    const files = withProjects(await ownFilesIn(machine, path, original), ids);
    const skill = nameIn(files) ?? basename(path);
    const problems = drafts.some((draft) => draft.skill === skill)
      ? [`another skill is named ${skill} too`]
      : skillProblems(skill, files);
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
    warnings.push(...skillWarnings(files).map((warning) => `${skill}: ${warning}`));
  }
  await machine.sharing.write(originOf(caller, folder), drafts);
  await machine.state.installs.update(({ originals: known = [] }) => ({
    originals: distinct([...known, ...originals]),
  }));
  const names = drafts.map(({ skill }) => skill);
  return {
    ok: true,
    names,
    warnings,
    note: `Drafted ${names.join(", ")}, with no pattern. \`wikiskill skill adopt\` asks for the pull request.`,
  };
}

/** Whether a folder holds a skill with a name of its own, which cites no pattern. */
export async function isWholeSkill(path: string): Promise<boolean> {
  if (!isPlainFile(join(path, SKILL_FILE))) return false;
  const files = await readAuthoredSkill(path);
  return nameIn(files) !== undefined && citedPattern(files) === undefined;
}

async function skillFoldersIn(folder: string, depth: number): Promise<string[]> {
  const names = await namesIn(folder).catch((): string[] => []);
  if (names.some((name) => name.toLowerCase() === SKILL_FILE.toLowerCase())) return [folder];
  const inner = depth > 0 ? names.filter((name) => !/^(\.git|\.wikiskill.*|node_modules)$/.test(name)) : [];
  const found = (
    await Promise.all(inner.map((name) => skillFoldersIn(join(folder, name), depth - 1)))
  ).flat();
  // What WikiSkill itself installed there has been approved already.
  return found.filter((path) => !new SkillDir(dirname(path), "").isMarked(basename(path)));
}

/** What git ignores, such as a script's output, is no part of a skill, unless it ignores the whole skill. */
async function ownFilesIn(machine: Machine, path: string, files: readonly SkillFile[]): Promise<SkillFile[]> {
  const ignored = await ignoredAmong(
    machine.options.env,
    path,
    files.map((file) => file.path),
  );
  const own = files.filter((file) => ignored.has(SKILL_FILE) || !ignored.has(file.path));
  return requireClean(own, machine.identity.redactor()).catch((error: unknown) => {
    throw new WikiSkillError("refused", `${path}: ${messageOf(error)}`);
  });
}

function nameIn(files: readonly SkillFile[]): string | undefined {
  try {
    return stringOf(parseDocument(textOf(files, SKILL_FILE) ?? "").data.name);
  } catch {
    // `skillProblems` reports that.
    return undefined;
  }
}
