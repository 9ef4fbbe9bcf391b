import { stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { listFiles, lookUp, readFiles } from "../../git/objects.ts";
import { git, type Repo } from "../../git/run.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import { LIMITS, overLimit } from "../../model/limits.ts";
import { asInstalled, SKILL_FILE, type SkillFile, type SkillFolder } from "../../rules/skills/files.ts";
import { layoutProblems, skillProblems } from "../../rules/skills/validate.ts";
import { kindOf, readInput, walk } from "../../system/disk.ts";

const NO_PART_OF_A_SKILL =
  /^\.|^(node_modules|__pycache__|venv|Thumbs\.db|desktop\.ini)$|\.(pyc|orig|swp)$|~$/i;

/** The tree of each folder under skills/, or under another folder, by name. */
export async function skillTrees(
  repo: Repo,
  commit: string | undefined,
  parent: string = PATHS.skills,
): Promise<Map<string, string>> {
  const listing = commit ? (await git(repo, ["ls-tree", "-z", commit, `${parent}/`])).toString() : "";
  const folders = listing.matchAll(/(?<=^|\0)040000 tree (\w{40})\t([^\0]+)/g);
  return new Map([...folders].map(([, tree = "", path = ""]) => [path.slice(parent.length + 1), tree]));
}

/** Reads and validates a skill from git. Anyone may have pushed it. */
export async function readSkillTree(repo: Repo, name: string, tree: string): Promise<SkillFolder> {
  const { files: stored, problems } = await readTreeFiles(repo, tree);
  const files = asInstalled(stored);
  return { files, problems: problems.length > 0 ? problems : skillProblems(name, files) };
}

/** Reads a small folder from git, unless something in it could not be written out safely. */
export async function readTreeFiles(
  repo: Repo,
  tree: string,
  leniency?: "may have dot files",
): Promise<SkillFolder> {
  // The layout check refuses dot files, so those that are allowed are shown to it under a plain name.
  const judged = (path: string): string =>
    leniency ? path.replace(/(^|\/)\.(?!git(\/|$))(?=\w)/gi, "$1dot.") : path;
  const listed = await listFiles(repo, tree);
  const infos = await lookUp(
    repo,
    listed.map(({ oid }) => oid),
  );
  const problems = layoutProblems(
    listed.map(({ path }, index) => ({ path: judged(path), size: infos[index]?.size ?? 0 })),
  );
  if (problems.length > 0) return { files: [], problems };

  const files: SkillFile[] = [];
  for await (const batch of readFiles(repo, listed, LIMITS.supportFileBytes)) {
    for (const file of batch) {
      const executable = listed.some(({ path, mode }) => path === file.path && mode === "100755");
      if ("reason" in file) problems.push(`${file.path} ${file.reason}`);
      else files.push({ path: file.path, bytes: Buffer.from(file.bytes), executable });
    }
  }
  return { files, problems };
}

/** Reads a skill that a person wrote: a folder, or a lone Markdown file. Hidden files, and what tools leave behind, are left out. */
export function readAuthoredSkill(path: string): Promise<SkillFile[]> {
  return readFolder(path, (name) => NO_PART_OF_A_SKILL.test(name));
}

export function readCaseFolder(path: string): Promise<SkillFile[]> {
  return readFolder(path, (name) => [".git", ".DS_Store", "node_modules"].includes(name));
}

async function readFolder(path: string, skip: (name: string) => boolean): Promise<SkillFile[]> {
  const isFolder = (await kindOf(path)) === "folder";
  const root = isFolder ? path : dirname(path);
  const { files, links } = isFolder ? await walk(path, "", skip) : { files: [basename(path)], links: [] };
  const [link] = links;
  if (link !== undefined)
    throw new WikiSkillError("refused", `${join(root, link)} is a link. A skill holds only files.`);
  if (files.length > LIMITS.skillFiles) {
    throw new WikiSkillError("too-large", `${path} ${overLimit(files.length, "files", LIMITS.skillFiles)}.`);
  }
  const read: SkillFile[] = [];
  for (const file of files) {
    const bytes = Buffer.from(await readInput(join(root, file), LIMITS.supportFileBytes));
    const isMain = !isFolder || file.toLowerCase() === SKILL_FILE.toLowerCase();
    const executable = !isMain && ((await stat(join(root, file))).mode & 0o100) !== 0;
    read.push({ path: isMain ? SKILL_FILE : file, bytes, executable });
  }
  return read;
}
