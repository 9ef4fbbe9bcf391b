import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { pointHead } from "../git/refs.ts";
import { createRepo } from "../git/repository.ts";
import type { Repo } from "../git/run.ts";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { fingerprintOf, kindOf, move } from "../system/disk.ts";
import { Reader, type ReaderOptions } from "./catalog/reader.ts";
import { REFS, startLocalBranch } from "./records/branches.ts";
import { Committer } from "./records/committer.ts";
import { Journal } from "./records/journal.ts";
import { KeptLog } from "./records/kept-log.ts";
import { UsageJournal } from "./records/usage-journal.ts";

/** Where a machine's records are: the repository, the journal in front of it, and the catalog that reads both. */
export class Store {
  readonly root: string;
  readonly repo: Repo;
  readonly journal: Journal;
  readonly kept: KeptLog;
  readonly usage: UsageJournal;
  readonly reader: Reader;
  readonly committer: Committer;

  constructor(root: string, options: Omit<Repo, "dir"> & ReaderOptions) {
    this.root = root;
    this.repo = { dir: join(root, "repo.git"), env: options.env, signal: options.signal };
    this.journal = new Journal(join(root, "journal"));
    this.kept = new KeptLog(join(root, "kept.jsonl"));
    this.usage = new UsageJournal(join(root, "journal", "usage"));
    this.reader = new Reader(this.repo, this.journal, join(root, "cache"), options);
    this.committer = new Committer(
      { root, repo: this.repo, journal: this.journal, announce: (step) => this.reader.ownCommits.note(step) },
      options.kind,
    );
  }

  /** Creates the store on first use. It appears whole or not at all, even if two processes race. */
  async create(): Promise<void> {
    if (fingerprintOf(this.repo.dir)) return;
    const scratch = await mkdir(join(this.root, "journal"), { recursive: true, mode: 0o700 })
      .then(() => mkdtemp(join(this.root, "new-")))
      .catch((cause: unknown) => {
        const advice = "Make it writable, or set WIKISKILL_HOME to another folder.";
        throw new WikiSkillError(
          "store-unreadable",
          `Cannot create ${this.root} (${messageOf(cause)}). ${advice}`,
        );
      });
    try {
      const repo = { ...this.repo, dir: scratch };
      await createRepo(repo);
      await startLocalBranch(repo);
      await pointHead(repo, REFS.local);
      await move(scratch, this.repo.dir);
    } catch (error) {
      await rm(scratch, { recursive: true, force: true });
      if (!(await kindOf(this.repo.dir))) throw error;
    }
  }
}
