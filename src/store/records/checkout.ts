import { lstat, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Change } from "../../git/commits.ts";
import { type Entry, entryPath, parseEntry, type Unreadable } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { ENTRY_FOLDERS, isDerived, PATHS } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";
import { formatJson, unixLines } from "../../model/text.ts";
import type { Page } from "../../rules/pages/paging.ts";
import { kindOf, readSource, unlessMissing, walk, writeDurably } from "../../system/disk.ts";

/** A checked-out experience repository, worked on as plain files. Links are never followed. */
export class Checkout {
  readonly #dir: string;

  private constructor(dir: string) {
    this.#dir = dir;
  }

  static async open(dir: string): Promise<Checkout> {
    if ((await kindOf(dir)) !== "folder") throw new WikiSkillError("not-found", `${dir} is not a folder.`);
    const checkout = new Checkout(dir);
    await checkout.#refuseLinks(PATHS.manifest);
    return checkout;
  }

  /** Writes files into a new folder, for a person to look at. */
  static async create(dir: string, files: ReadonlyMap<string, string>): Promise<void> {
    await new Checkout(dir).apply([...files].map(([path, content]) => ({ path, content })));
  }

  async entries(): Promise<(Entry | Unreadable)[]> {
    const { files, links } = await walk(this.#dir, PATHS.knowledge, (name) => name.startsWith("."));
    const holdsEntries = (path: string): boolean =>
      ENTRY_FOLDERS.some((folder) => `${path}/`.startsWith(`${folder}/`));
    const parsed: (Entry | Unreadable)[] = links
      .filter(holdsEntries)
      .map((path) => ({ path, reason: "is a link, not a file" }));
    for (const path of files.filter(holdsEntries))
      parsed.push(parseEntry(await readSource(this.#dir, path, LIMITS.entryBytes)));
    return parsed;
  }

  /** git may have checked the file out with CRLF, which is no change. */
  async text(path: string): Promise<string | undefined> {
    const file = await readSource(this.#dir, path, LIMITS.documentBytes);
    return "bytes" in file ? unixLines(new TextDecoder().decode(file.bytes)) : undefined;
  }

  async add(entries: readonly Entry[]): Promise<void> {
    const written: string[] = [];
    try {
      for (const entry of entries) {
        const path = await this.#refuseLinks(entryPath(entry));
        await writeDurably(path, formatJson(entry), 0o666);
        written.push(path);
      }
    } catch (error) {
      for (const path of written) await rm(path, { force: true });
      throw error;
    }
  }

  async derivedChanges(pages: Iterable<Page>): Promise<Change[]> {
    const wanted = new Map(pages);
    const present = (await walk(this.#dir, PATHS.knowledge)).files.filter(isDerived);
    const changes: Change[] = present
      .filter((path) => !wanted.has(path))
      .map((path) => ({ path, removed: true }));
    for (const [path, content] of wanted)
      if ((await this.text(path)) !== content) changes.push({ path, content });
    return changes;
  }

  async apply(changes: readonly Change[]): Promise<void> {
    for (const change of changes) {
      const path = await this.#refuseLinks(change.path);
      if ("content" in change) {
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, change.content);
      } else {
        await rm(path);
      }
    }
  }

  /** The full path, provided that no part of it could lead a write out of the checkout. */
  async #refuseLinks(path: string): Promise<string> {
    let full = this.#dir;
    for (const part of path.split("/")) {
      full = join(full, part);
      if ((await lstat(full).catch(unlessMissing))?.isSymbolicLink()) {
        throw new WikiSkillError(
          "refused",
          `${full} is a link, and WikiSkill writes through none. Remove it.`,
        );
      }
    }
    return full;
  }
}
