import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { askGit } from "./user.ts";

export interface WorkTree {
  top: string;
  /** The git folder that all the work trees of one repository share. */
  gitDir: string;
  /** Its own git folder, which has its HEAD. */
  ownGitDir: string;
  /** The top of the repository's main work tree. */
  mainTop: string;
}

/** Reads the disk itself, since that is much quicker than starting git. */
export function workTreeAround(folder: string): WorkTree | undefined {
  const dotGit = join(folder, ".git");
  const stats = existsSync(dotGit) ? statSync(dotGit) : undefined;
  if (!stats) return dirname(folder) === folder ? undefined : workTreeAround(dirname(folder));
  if (stats.isDirectory()) return { top: folder, gitDir: dotGit, ownGitDir: dotGit, mainTop: folder };

  // A linked work tree, or a submodule, has a file that points to its git folder.
  const link = readFileSync(dotGit, "utf8");
  const own = resolve(folder, link.replace(/^gitdir:/, "").trim());
  const pointer = join(own, "commondir");
  if (!existsSync(pointer)) return { top: folder, gitDir: own, ownGitDir: own, mainTop: folder };
  const gitDir = realpathSync.native(resolve(own, readFileSync(pointer, "utf8").trim()));
  return {
    top: folder,
    gitDir,
    ownGitDir: own,
    mainTop: basename(gitDir) === ".git" ? dirname(gitDir) : gitDir,
  };
}

/** The same after the folder has been moved, and different for a new repository in its place. */
export function identityOf({ gitDir }: WorkTree): string {
  const stats = statSync(gitDir, { throwIfNoEntry: false });
  return stats?.birthtimeMs ? `${stats.ino} ${stats.birthtimeMs}` : gitDir;
}

/** The URL of each remote as it is written, `origin` first. */
export async function remotesOf(gitDir: string, env: NodeJS.ProcessEnv): Promise<Map<string, string>> {
  const listing = await askGit(
    env,
    "config",
    "--file",
    join(gitDir, "config"),
    "--get-regexp",
    "^remote\\..*\\.url$",
  );
  const remotes = new Map<string, string>();
  for (const [, name = "", url = ""] of listing.matchAll(/^remote\.(.+)\.url (.+)$/gm))
    if (!remotes.has(name)) remotes.set(name, url);
  return new Map([...remotes].sort(([a], [b]) => Number(b === "origin") - Number(a === "origin")));
}

/** The configuration of the repository around a folder, which names its remotes. */
export function gitConfigAround(folder: string): string {
  const tree = workTreeAround(folder);
  const path = tree && join(tree.gitDir, "config");
  return path && existsSync(path) ? readFileSync(path, "utf8") : "";
}

/** The tops of all the work trees of the repository at `top`, that one included. */
export function workTreesOf(top: string): string[] {
  const links = join(workTreeAround(top)?.gitDir ?? top, "worktrees");
  const pointers = existsSync(links) ? readdirSync(links).map((name) => join(links, name, "gitdir")) : [];
  const linked = pointers
    .filter(existsSync)
    .map((pointer) => dirname(resolve(dirname(pointer), readFileSync(pointer, "utf8").trim())));
  return [top, ...linked].filter(existsSync);
}
