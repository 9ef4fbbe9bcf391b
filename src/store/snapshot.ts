import { readFile } from "node:fs/promises";
import { type Entry, entryPath, isEntry, parseEntry, type Unreadable } from "../model/entries.ts";
import { digest } from "../model/ids.ts";
import { ENTRY_FOLDERS } from "../model/layout.ts";
import { LIMITS } from "../model/limits.ts";
import { VERSION } from "../model/version.ts";
import { writeDurably } from "./disk.ts";
import type { Repo } from "./git.ts";
import { differences, lookUp, readFiles, type TreeFile } from "./objects.ts";

/** Reading this many files from git costs about as much as writing the cache again. */
const SAVE_AFTER = 200;
const CHECKSUM_LENGTH = 16;

type Parsed = Entry | Unreadable;

interface State {
  commit?: string;
  files: Map<string, Parsed>;
  /** Files read since the cache was written. */
  unsaved: number;
}

export async function readEntries(repo: Repo, files: readonly TreeFile[]): Promise<Map<string, Parsed>> {
  const parsed = new Map<string, Parsed>();
  const candidates = files.filter(({ path }) => !path.endsWith("/.gitkeep"));
  for await (const file of readFiles(repo, candidates, LIMITS.entryBytes))
    parsed.set(file.path, parseEntry(file));
  return parsed;
}

/** The parsed entries of a commit. It moves to another commit by reading only what differs. */
export class Snapshot {
  readonly #repo: Repo;
  readonly #cachePath: string | undefined;
  #state: Promise<State> | undefined;

  constructor(repo: Repo, cachePath?: string) {
    this.#repo = repo;
    this.#cachePath = cachePath;
  }

  async at(commit: string | undefined): Promise<Parsed[]> {
    const previous = this.#state ?? this.#load();
    const next = previous.then(async (state) => {
      const changed = await differences(this.#repo, state.commit, commit, ENTRY_FOLDERS);
      const added = await readEntries(
        this.#repo,
        changed.flatMap(({ after }) => after ?? []),
      );
      for (const { path } of changed) state.files.delete(path);
      for (const [path, parsed] of added) state.files.set(path, parsed);
      const files = [...state.files.values()];
      state.commit = commit;
      state.unsaved += changed.length;
      if (commit && state.unsaved >= SAVE_AFTER) {
        state.unsaved = 0;
        await this.#save(commit, files);
      }
      return files;
    });
    // Calls take turns, and one that fails leaves the state as it was.
    this.#state = next.then(
      () => previous,
      () => previous,
    );
    return next;
  }

  /** A cache that is missing, damaged or from another version is simply not used. */
  async #load(): Promise<State> {
    const empty = { files: new Map(), unsaved: 0 };
    const bytes = this.#cachePath && (await readFile(this.#cachePath).catch(() => undefined));
    if (!bytes) return empty;
    const body = bytes.subarray(CHECKSUM_LENGTH);
    if (bytes.toString("latin1", 0, CHECKSUM_LENGTH) !== digest(body, CHECKSUM_LENGTH)) return empty;
    const { version, commit, files }: { version: string; commit: string; files: Parsed[] } = JSON.parse(
      body.toString(),
    );
    const [present] = await lookUp(this.#repo, [commit]).catch(() => []);
    if (version !== VERSION || !present) return empty;
    return {
      commit,
      files: new Map(files.map((file) => [isEntry(file) ? entryPath(file) : file.path, file])),
      unsaved: 0,
    };
  }

  async #save(commit: string, files: readonly Parsed[]): Promise<void> {
    if (!this.#cachePath) return;
    const body = JSON.stringify({ version: VERSION, commit, files });
    // A read must not fail because the disk is full.
    await writeDurably(this.#cachePath, digest(body, CHECKSUM_LENGTH) + body).catch(() => {});
  }
}
