import { differences, readFiles, type TreeFile } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import { type Entry, parseEntry, type SourceFile, type Unreadable } from "../../model/entries.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";

type Parsed = Entry | Unreadable;

export function entryFiles(repo: Repo, files: readonly TreeFile[]): AsyncGenerator<SourceFile[]> {
  const candidates = files.filter(({ path }) => !path.endsWith("/.gitkeep"));
  return readFiles(repo, candidates, LIMITS.entryBytes);
}

export async function readEntries(repo: Repo, files: readonly TreeFile[]): Promise<Map<string, Parsed>> {
  const parsed = new Map<string, Parsed>();
  for await (const batch of entryFiles(repo, files))
    for (const file of batch) parsed.set(file.path, parseEntry(file));
  return parsed;
}

/** The parsed entries of one commit, for compiling. It moves to another commit by reading only what differs. */
export class Snapshot {
  readonly #repo: Repo;
  readonly #files = new Map<string, Parsed>();
  #commit: string | undefined;

  constructor(repo: Repo) {
    this.#repo = repo;
  }

  get paths(): string[] {
    return [...this.#files.keys()];
  }

  async at(commit: string | undefined): Promise<Iterable<Parsed>> {
    const changed = await differences(this.#repo, this.#commit, commit, ENTRY_FOLDERS);
    const added = await readEntries(
      this.#repo,
      changed.flatMap(({ after }) => after ?? []),
    );
    for (const { path } of changed) this.#files.delete(path);
    for (const [path, parsed] of added) this.#files.set(path, parsed);
    this.#commit = commit;
    return this.#files.values();
  }
}
