import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { type Author, writeCommits } from "../../git/commits.ts";
import { advanceRef } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { fieldsOf } from "../../model/collections.ts";
import type { Unreadable } from "../../model/entries.ts";
import { type Entry, newerIn, type Skipped, toEntry } from "../../model/entries.ts";
import { codeOf, messageOf, validate } from "../../model/errors.ts";
import type { Branch } from "../../model/layout.ts";
import { parseJson } from "../../model/text.ts";
import { scratchName, writeDurably } from "../../system/disk.ts";
import { REFS } from "./branches.ts";
import { entryCommits } from "./entry-commits.ts";

/** What one call recorded. It is one file, so it is stored whole or not at all. */
export interface Batch {
  author: Author;
  entries: Record<Branch, Entry[]>;
}

/** The commit `to` is `from` with these entries. */
export interface Step {
  branch: Branch;
  from: string | undefined;
  to: string | undefined;
  entries: Entry[];
}

interface JournalContents {
  /** The waiting batches, by file name. */
  batches: Map<string, Batch>;
  damaged: Skipped[];
  /** Files that only a newer WikiSkill can commit. */
  newer: Unreadable[];
}

// An entry is committed as it was written, with any keys that only a newer WikiSkill knows.
const entries = z.array(z.unknown().transform((value): Entry => ({ ...fieldsOf(value), ...toEntry(value) })));
const anyEntries = z.object({ entries: z.record(z.string(), z.array(z.unknown())) });
const batchFile = z.object({
  author: z.object({ name: z.string(), email: z.string() }),
  entries: z.object({ local: entries, shared: entries }),
});

/** Holds records from the moment they are acknowledged until their commit is on disk. */
export class Journal {
  readonly #dir: string;
  #sequence = 0;
  /** A file never changes, so it is parsed once. */
  #parsed = new Map<string, Batch>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  async append(batch: Batch): Promise<void> {
    const name = `${Date.now()}-${String(this.#sequence++).padStart(8, "0")}-${scratchName()}`;
    await writeDurably(join(this.#dir, name.replace(/tmp$/, "json")), JSON.stringify(batch));
  }

  /** A file that cannot be committed is reported, and left where it is. */
  read(): JournalContents {
    const batches = new Map<string, Batch>();
    const damaged: Skipped[] = [];
    const newer: Unreadable[] = [];
    const names = existsSync(this.#dir) ? readdirSync(this.#dir) : [];
    for (const name of names.filter((file) => file.endsWith(".json")).sort()) {
      const path = join(this.#dir, name);
      let stored: unknown;
      try {
        const known = this.#parsed.get(name);
        if (!known) stored = parseJson(readFileSync(path, "utf8"));
        batches.set(name, known ?? validate(batchFile, stored));
      } catch (error) {
        const unknown = Object.values(anyEntries.safeParse(stored).data?.entries ?? {})
          .flat()
          .map(newerIn)
          .find(Boolean);
        if (unknown) newer.push({ path, ...unknown });
        else if (codeOf(error) !== "ENOENT") damaged.push({ path, reason: messageOf(error) });
      }
    }
    this.#parsed = batches;
    return { batches, damaged, newer };
  }

  /** Commits every waiting batch, whoever wrote it. Doing so twice, or in two processes at once, is harmless. */
  async commit(repo: Repo, announce: (step: Step) => void): Promise<void> {
    const { batches } = this.read();
    for (const branch of ["local", "shared"] as const) {
      const waiting = [...batches.values()]
        .map(({ author, entries }) => ({ author, entries: entries[branch] }))
        .filter(({ entries }) => entries.length > 0);
      if (waiting.length === 0) continue;
      await advanceRef(repo, REFS[branch], async (from) => {
        const to = await writeCommits(repo, from, await entryCommits(repo, from, waiting));
        announce({ branch, from, to, entries: waiting.flatMap((batch) => batch.entries) });
        return to;
      });
    }
    // The files go all at once, since a busy host adds them faster than they can be removed in turn.
    await Promise.all([...batches.keys()].map((name) => rm(join(this.#dir, name), { force: true })));
  }
}
