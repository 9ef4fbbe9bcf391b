// A folder that holds an export, and perhaps files of the user's beside it.

import { appendFile, mkdir, readFile, rm, rmdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { WikiSkillError } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import { ENTRY_FOLDERS, isDerived } from "../../model/layout.ts";
import type { SkillFile } from "../../rules/skills/files.ts";
import { kindOf, type Listing, namesIn, walk, writeDurably } from "../../system/disk.ts";

/** It lists the hash and the path of each file that an export wrote. That of 0.1.0 is empty. */
const MARK = ".wikiskill-export";

export class ExportFolder {
  readonly #dir: string;
  readonly #present: Listing;
  readonly #marked: ReadonlySet<string>;

  private constructor(dir: string, present: Listing, marked: ReadonlySet<string>) {
    this.#dir = dir;
    this.#present = present;
    this.#marked = marked;
  }

  /** The folder must be new, empty or an earlier export. */
  static async open(dir: string): Promise<ExportFolder> {
    const names = (await kindOf(dir)) === "file" ? [dir] : await namesIn(dir);
    if (names.length > 0 && !names.includes(MARK))
      throw new WikiSkillError(
        "refused",
        `${dir} is not empty. Give a new folder, or that of an earlier export.`,
      );
    const mark = names.length > 0 ? await readFile(join(dir, MARK), "utf8") : "";
    const present = await walk(dir, "", (name) => name === ".git" || name === MARK);
    return new ExportFolder(dir, present, new Set(mark.split(/\r?\n/).filter(Boolean)));
  }

  get paths(): readonly string[] {
    return this.#present.files;
  }

  /** Replaces or removes only what an export wrote. Returns the paths at which something else is in the way. */
  async update(files: readonly SkillFile[]): Promise<string[]> {
    const wanted = new Map(files.map((file) => [file.path, lineOf(file.path, file.bytes)]));
    const current = new Set<string>();
    const outdated: string[] = [];
    const theirs = new Set(this.#present.links);
    const written = new Set([...this.#marked].map(pathIn));
    for (const path of this.#present.files) {
      if (!wanted.has(path) && !written.has(path) && !isInOurPlace(path)) continue;
      const line = lineOf(path, await readFile(join(this.#dir, path)));
      if (line === wanted.get(path)) current.add(path);
      else if (this.#marked.size > 0 ? this.#marked.has(line) : isInOurPlace(path)) outdated.push(path);
      else theirs.add(path);
    }
    const isBlocked = (path: string): boolean => [path, ...foldersOf(path)].some((each) => theirs.has(each));

    // Listed first, the new files are known as ours even after a crash.
    const listing = `${[...wanted.values()].join("\n")}\n`;
    await mkdir(this.#dir, { recursive: true });
    await appendFile(join(this.#dir, MARK), listing);
    for (const path of outdated) await this.#remove(path);
    for (const { path, bytes, executable } of files) {
      if (current.has(path) || isBlocked(path)) continue;
      await mkdir(dirname(join(this.#dir, path)), { recursive: true });
      await writeFile(join(this.#dir, path), bytes, { flag: "wx", mode: executable ? 0o777 : 0o666 });
    }
    await writeDurably(join(this.#dir, MARK), listing, 0o666);
    return [...wanted.keys()].filter(isBlocked);
  }

  async #remove(path: string): Promise<void> {
    await rm(join(this.#dir, path));
    // This fails for a folder that still holds something.
    for (const folder of foldersOf(path)) await rmdir(join(this.#dir, folder)).catch(() => {});
  }
}

function lineOf(path: string, bytes: Uint8Array): string {
  return `${digest(bytes, 16)} ${path}`;
}

function pathIn(line: string): string {
  return line.slice(line.indexOf(" ") + 1);
}

/** With an empty mark, only its place shows that a file is ours. */
function isInOurPlace(path: string): boolean {
  const isEntry = path.endsWith(".json") && ENTRY_FOLDERS.some((folder) => path.startsWith(`${folder}/`));
  return isEntry || isDerived(path);
}

/** Innermost first. */
function foldersOf(path: string): string[] {
  const parent = dirname(path);
  return parent === "." ? [] : [parent, ...foldersOf(parent)];
}
