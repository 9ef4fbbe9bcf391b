import { basename, dirname, join } from "node:path";
import { ignoredAmong } from "../../git/checkout-files.ts";
import { distinct, stringOf } from "../../model/collections.ts";
import { invalidInput, WikiSkillError } from "../../model/errors.ts";
import type { Draft } from "../../model/ledger.ts";
import type { LocalReason } from "../../rules/sharing/placement.ts";
import { citedPattern } from "../../rules/skills/compose.ts";
import type { SkillFile } from "../../rules/skills/files.ts";
import { filesOf, freeze, SKILL_FILE, textOf, versionOf, withProjects } from "../../rules/skills/files.ts";
import { skillProblems, skillWarnings } from "../../rules/skills/validate.ts";
import { parseDocument } from "../../rules/wiki/front-matter.ts";
import { SkillDir } from "../../store/skills/installed-skills.ts";
import { readAuthoredSkill } from "../../store/skills/skill-folders.ts";
import { isPlainFile, namesIn } from "../../system/disk.ts";
import type { Caller } from "../machine/caller.ts";
import { projectsNamed } from "../machine/config.ts";
import type { Needs } from "../machine/machine.ts";
import { ignoredByAnyName } from "../machine/personal-files.ts";
import { type Origin, originOf, type Write } from "../machine/sharing.ts";
import { requireClean } from "./clean-files.ts";
import { adoptSkills } from "./lifecycle.ts";
import type { Request } from "./requests.ts";

/** Skills may lie in folders by subject. */
const DEEPEST = 3;

const PRIVATE_BECAUSE: Partial<Record<LocalReason, string>> = {
  "local-project": "its project is set to local",
  "other-local-project": "it comes from a project that is set to local",
  personal: "git ignores it",
};

/** A skill that was left out, and why. */
interface Refusal {
  path: string;
  reason: string;
}

/** Asks for one pull request with the skill in a folder, or with each of the skills in it, under their own names. */
export async function adoptFolder(
  machine: Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "repo" | "state">,
  caller: Caller,
  folder: string,
  projects?: readonly string[],
): Promise<Request & { refused: Refusal[] }> {
  const { names, warnings, refused } = await draftFolder(machine, caller, folder, projects);
  const request = await adoptSkills(machine, names);
  return { ...request, refused, note: [request.note, ...warnings].join("\n") };
}

/** Stores a draft of each skill that is fit, and names each that is not. They have no pattern, and so no gate. */
export async function draftFolder(
  machine: Needs<"options" | "identity" | "sharing" | "knowledge" | "state">,
  caller: Caller,
  from: string,
  projects: readonly string[] = [],
): Promise<{ ok: true; names: string[]; refused: Refusal[]; warnings: string[]; note: string }> {
  const folder = from.replace(/[\\/]skill\.md$/i, "");
  const teaching = await namesIn(join(machine.options.packageDir, "skills"));
  const found = await skillFoldersIn(folder, DEEPEST);
  const paths = found.filter((path) => path === folder || !teaching.includes(basename(path)));
  if (paths.length === 0)
    throw new WikiSkillError(
      "not-found",
      `Neither ${folder} nor any folder in it has a ${SKILL_FILE}, but for those that WikiSkill put there.`,
    );
  await machine.sharing.requirePlacement(originOf(caller, folder));

  const ids = (await Promise.all(projects.map((name) => projectsNamed(machine, caller, name)))).flat();
  const mainFiles = paths.map((path) => join(path, SKILL_FILE));
  const ignored = await ignoredByAnyName(machine.options.env, mainFiles);
  const writes: (Write & { entry: Draft })[] = [];
  const originals: string[] = [];
  const warnings: string[] = [];
  const faults: { path: string; error: WikiSkillError }[] = [];
  for (const path of paths) {
    const file = join(path, SKILL_FILE);
    const origin: Origin = {
      ...originOf(caller, folder),
      files: [file],
      nature: ignored.has(file) ? "personal" : "work",
    };
    try {
      const placement = await machine.sharing.requirePlacement(origin);
      const { draft, original } = await draftOf(machine, path, ids);
      if (writes.some(({ entry }) => entry.skill === draft.skill))
        throw invalidInput(`another skill is named ${draft.skill} too`);
      writes.push({ entry: draft, origin });
      originals.push(original);
      warnings.push(...skillWarnings(filesOf(draft)).map((warning) => `${draft.skill}: ${warning}`));
      const why = placement.branch === "local" && PRIVATE_BECAUSE[placement.reason];
      if (why)
        warnings.push(
          `${draft.skill} stays on this machine, since ${why}. \`wikiskill share ${draft.skill}\` sends it.`,
        );
    } catch (error) {
      if (!(error instanceof WikiSkillError)) throw error;
      faults.push({ path, error });
    }
  }
  const refused = faults.map(({ path, error }) => ({ path, reason: error.message.replace(/\.$/, "") }));
  const refusals = refused.map(({ path, reason }) => `${path}: ${reason}.`);
  if (faults[0] && writes.length === 0)
    throw new WikiSkillError(faults[0].error.code, `Nothing was stored: ${refusals.join("\n")}`);

  await machine.sharing.writeAll(writes);
  await machine.state.installs.update(({ originals: known = [] }) => ({
    originals: distinct([...known, ...originals]),
  }));
  const names = writes.map(({ entry }) => entry.skill);
  return {
    ok: true,
    names,
    refused,
    warnings: [...refusals.map((refusal) => `Left out ${refusal}`), ...warnings],
    note: `Drafted ${names.join(", ")}, with no pattern. \`wikiskill skill adopt\` asks for the pull request.`,
  };
}

/** The draft of the skill in a folder, and the version of that folder as it is. Throws if the skill is not fit. */
async function draftOf(
  machine: Needs<"options" | "identity" | "knowledge">,
  path: string,
  projects: readonly string[],
): Promise<{ draft: Draft; original: string }> {
  const original = await readAuthoredSkill(path);
  const files = withProjects(await ownFilesIn(machine, path, original), projects);
  const skill = nameIn(files) ?? basename(path);
  const problems = skillProblems(skill, files);
  if (problems.length > 0) throw invalidInput(problems.join("; "));

  const envelope = await machine.identity.envelope();
  const draft: Draft = {
    ...envelope,
    at: (await machine.knowledge.skillLedger()).nextTime(skill, envelope.at),
    type: "draft",
    skill,
    files: freeze(files),
    byPerson: true,
    imported: { history: "Adopted from a folder." },
  };
  return { draft, original: versionOf(original) };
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
async function ownFilesIn(
  machine: Needs<"options" | "identity">,
  path: string,
  files: readonly SkillFile[],
): Promise<SkillFile[]> {
  const ignored = await ignoredAmong(
    machine.options.env,
    path,
    files.map((file) => file.path),
  );
  const own = files.filter((file) => ignored.has(SKILL_FILE) || !ignored.has(file.path));
  return requireClean(own, machine.identity.redactor());
}

function nameIn(files: readonly SkillFile[]): string | undefined {
  try {
    return stringOf(parseDocument(textOf(files, SKILL_FILE) ?? "").data.name);
  } catch {
    // `skillProblems` reports that.
    return undefined;
  }
}
