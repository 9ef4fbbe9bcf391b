import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { writeCommits } from "../git/commits.ts";
import { advanceRef, pointHead, REFS } from "../git/refs.ts";
import { git, type Repo } from "../git/run.ts";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { board } from "../model/guard.ts";
import { PATHS } from "../model/layout.ts";
import { failures } from "../model/learning.ts";
import { trust } from "../model/policy.ts";
import { pull } from "../model/pulls.ts";
import { settings } from "../model/settings.ts";
import { MANIFEST } from "../model/version.ts";
import { DEFAULT_RUBRIC } from "../rules/skills/gate.ts";
import { fingerprintOf, kindOf, move, withScratchFolder } from "../system/disk.ts";
import { EventLog } from "../system/event-log.ts";
import { StateFile } from "../system/state-file.ts";
import { Reader, type ReaderOptions } from "./catalog/reader.ts";
import { Journal } from "./records/journal.ts";
import { UsageJournal } from "./records/usage-journal.ts";
import { ReviewQueue } from "./review-queue.ts";

const syncState = z.object({
  machine: z.string().optional(),
  /** The teams that shared records were written for, before any had been joined. */
  meantFor: z.array(z.string()).default([]),
  pushedAt: z.number().optional(),
  succeededAt: z.string().optional(),
  failure: z.string().optional(),
  withheld: z.array(z.object({ skill: z.string(), reason: z.string() })).default([]),
});

const trustState = z.object({ trust: trust.optional() });
const localPulls = z.object({ pulls: z.array(pull.extend({ mergedBy: z.string().optional() })).default([]) });
const installs = z.object({
  /** Every folder that skills were installed into, so that a revert reaches them all. */
  folders: z.array(z.string()).default([]),
  /** The old wikis whose lessons and skills have been taken over. */
  takenOver: z.array(z.string()).default([]),
  /** The versions of imported skill folders, which their approved copies may replace. */
  originals: z.array(z.string()).default([]),
  /** With no remote: the tree of each evaluation case that a person has approved. */
  cases: z.record(z.string(), z.string()).default({}),
  /** The tree at which each skill was switched off. */
  disabled: z.record(z.string(), z.string()).default({}),
});

const ids = z.array(z.string()).default([]);
const purges = z.object({
  /** The team's records that this machine has asked to purge, and so does not push. */
  withheld: ids,
  /** Records that never left this machine, before and after a person approved their purge. */
  requested: ids,
  approved: ids,
  /** Purged ids that are out of this machine's own history, and when their objects may be deleted. */
  erased: ids,
  pruneAfter: z.number().optional(),
});

/** A machine's root folder. */
export class Store {
  readonly root: string;
  readonly signal: AbortSignal | undefined;
  readonly repo: Repo;
  readonly journal: Journal;
  readonly usage: UsageJournal;
  readonly settings: StateFile<typeof settings>;
  readonly syncState: StateFile<typeof syncState>;
  readonly trust: StateFile<typeof trustState>;
  readonly localPulls: StateFile<typeof localPulls>;
  readonly installs: StateFile<typeof installs>;
  readonly purges: StateFile<typeof purges>;
  readonly failures: StateFile<typeof failures>;
  readonly reviews: ReviewQueue;
  readonly activity: EventLog;
  readonly claims: StateFile<typeof board>;
  readonly guardLog: EventLog;
  readonly reader: Reader;

  constructor(root: string, { env, signal, ...reading }: Omit<Repo, "dir"> & ReaderOptions) {
    this.root = root;
    this.signal = signal;
    this.repo = { dir: join(root, "repo.git"), env, signal };
    this.journal = new Journal(join(root, "journal"));
    this.usage = new UsageJournal(join(root, "journal", "usage"));
    this.settings = new StateFile(join(root, "settings.json"), settings);
    this.syncState = new StateFile(join(root, "sync.json"), syncState);
    this.trust = new StateFile(join(root, "trust.json"), trustState);
    this.localPulls = new StateFile(join(root, "proposals.json"), localPulls);
    this.installs = new StateFile(join(root, "installs.json"), installs);
    this.purges = new StateFile(join(root, "purges.json"), purges);
    this.failures = new StateFile(join(root, "failures.json"), failures);
    this.reviews = new ReviewQueue(join(root, "reviews"));
    this.activity = new EventLog(join(root, "logs", "activity"));
    this.claims = new StateFile(join(root, "claims.json"), board);
    this.guardLog = new EventLog(join(root, "logs", "guard"));
    this.reader = new Reader(this.repo, this.journal, join(root, "cache"), reading);
  }

  /** The files that WikiSkill keeps for itself, and can start afresh. */
  get stateFiles(): { path: string; read(): Promise<unknown> }[] {
    return [
      this.syncState,
      this.trust,
      this.installs,
      this.localPulls,
      this.purges,
      this.claims,
      this.failures,
      this.reviews.state,
    ];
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

/** An empty repository that lasts as long as `work`. */
export function withScratchRepo<Result>(
  env: NodeJS.ProcessEnv,
  work: (repo: Repo) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder(async (dir) => {
    await createRepo({ dir, env });
    return work({ dir, env });
  });
}

export async function startLocalBranch(repo: Repo): Promise<void> {
  const changes = [
    { path: PATHS.manifest, content: MANIFEST },
    { path: PATHS.rubric, content: DEFAULT_RUBRIC },
  ];
  const first = { message: "Create the store\n", author: { name: "WikiSkill", email: "" }, changes };
  await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [first]));
}

export async function createRepo(repo: Repo): Promise<void> {
  await git(repo, ["init", "--bare", "--quiet", "--template=", "--object-format=sha1"]);
}
