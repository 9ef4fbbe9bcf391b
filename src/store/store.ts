import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { type Contents, collect, type Entry, isEntry, type Unreadable } from "../model/entries.ts";
import { messageOf, WikiSkillError } from "../model/errors.ts";
import { PATHS } from "../model/layout.ts";
import { trust } from "../model/policy.ts";
import { pull } from "../model/pulls.ts";
import { settings } from "../model/settings.ts";
import { DEFAULT_RUBRIC } from "../skills/gate.ts";
import { MANIFEST } from "../wiki/compile.ts";
import { writeCommits } from "./commits.ts";
import { kindOf, move, withScratchFolder } from "./disk.ts";
import { git, type Repo } from "./git.ts";
import { Journal } from "./journal.ts";
import { advanceRef, pointHead, REFS, readRefs } from "./refs.ts";
import { Snapshot } from "./snapshot.ts";
import { StateFile } from "./state-file.ts";
import { UsageJournal } from "./usage-journal.ts";

const syncState = z.object({
  machine: z.string().optional(),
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
  /** The tree at which each skill was switched off. */
  disabled: z.record(z.string(), z.string()).default({}),
});

/** Everything this machine knows: both branches, what vanished from the remote, and the journal. */
export interface View extends Contents {
  /** Entries that stay on this machine. */
  localIds: ReadonlySet<string>;
  vanished: number;
  uncommitted: number;
}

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
  readonly snapshots: Record<"local" | "shared" | "vanished", Snapshot>;
  #last: { key: string; view: View } | undefined;

  constructor(root: string, env: NodeJS.ProcessEnv, signal?: AbortSignal) {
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
    const snapshot = (name: string): Snapshot => new Snapshot(this.repo, join(root, "cache", name));
    this.snapshots = { local: snapshot("local"), shared: snapshot("shared"), vanished: snapshot("vanished") };
  }

  /** Creates the store on first use. It appears whole or not at all, even if two processes race. */
  async create(): Promise<void> {
    if (await kindOf(this.repo.dir)) return;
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
      const changes = [
        { path: PATHS.manifest, content: MANIFEST },
        { path: PATHS.rubric, content: DEFAULT_RUBRIC },
      ];
      const first = { message: "Create the store\n", author: { name: "WikiSkill", email: "" }, changes };
      await createRepo(repo);
      await advanceRef(repo, REFS.local, (tip) => writeCommits(repo, tip, [first]));
      await pointHead(repo, REFS.local);
      await move(scratch, this.repo.dir);
    } catch (error) {
      await rm(scratch, { recursive: true, force: true });
      if (!(await kindOf(this.repo.dir))) throw error;
    }
  }

  /** Returns the same object for as long as nothing has changed. */
  async view(purged: ReadonlySet<string>): Promise<View> {
    // Journal first: a record leaves it only after its commit, so this order can miss none.
    const { batches, damaged } = await this.journal.read();
    const tips = await readRefs(this.repo, REFS.local, REFS.shared, REFS.vanished);
    const [localTip, sharedTip, vanishedTip] = tips;
    if (!localTip) {
      throw new WikiSkillError(
        "store-unreadable",
        `${this.repo.dir} has lost its local branch. Run \`wikiskill doctor\`.`,
      );
    }
    const key = JSON.stringify([tips, [...batches.keys()], damaged, [...purged]]);
    if (this.#last?.key === key) return this.#last.view;

    const waiting = [...batches.values()].map(({ entries }) => entries);
    const [local, shared, vanished] = await Promise.all([
      this.snapshots.local.at(localTip),
      this.snapshots.shared.at(sharedTip),
      this.snapshots.vanished.at(vanishedTip),
    ]);
    const ours = [...waiting.flatMap((batch) => batch.local), ...local];
    const teams = [...waiting.flatMap((batch) => batch.shared), ...shared, ...vanished];
    const files = new Map<unknown, Entry | Unreadable>();
    const localIds = new Set(ours.filter(isEntry).map(({ id }) => id));
    for (const file of [...ours, ...teams, ...damaged]) files.set(isEntry(file) ? file.id : file, file);
    for (const file of teams) if (isEntry(file)) localIds.delete(file.id);

    const uncommitted = waiting.reduce((total, batch) => total + batch.local.length + batch.shared.length, 0);
    const view = { ...collect(files.values(), purged), localIds, vanished: vanished.length, uncommitted };
    this.#last = { key, view };
    return view;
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

async function createRepo(repo: Repo): Promise<void> {
  await git(repo, ["init", "--bare", "--quiet", "--template=", "--object-format=sha1"]);
}

/** Packs loose objects once there are enough of them to matter. */
export async function tidy(repo: Repo): Promise<void> {
  await git(repo, ["gc", "--auto", "--quiet"]);
}
