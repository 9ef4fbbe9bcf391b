import { setImmediate as breathe } from "node:timers/promises";
import { differences, lookUp } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { distinct } from "../../model/collections.ts";
import { entryPath, type Unreadable } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import { livesLong, type ProcessKind } from "../../model/process-kind.ts";
import { count } from "../../model/text.ts";
import { REFS } from "../records/branches.ts";
import type { Batch, Journal } from "../records/journal.ts";
import type { Catalog } from "./catalog.ts";
import { DamagedCatalog, discardCatalogs, newestCatalog } from "./catalog-file.ts";
import { Edition, type Gains, type Tips } from "./edition.ts";
import { OwnCommits } from "./own-commits.ts";

const BRANCHES = ["vanished", "shared", "local"] as const;
/** A long-lived host holds in memory each entry that its catalog's file lacks. Past this many, it loads a newer file. */
const MOST_UNSAVED = 2000;
/** More than this many new files are indexed by `delegate`, where there is one. */
const INLINE_FILES = 300;
const BREATHE_EVERY_MS = 10;

/** Everything this machine knows: both branches, what vanished from the remote, and the journal. */
export interface Reading {
  catalog: Catalog;
  skipped: Unreadable[];
  vanished: number;
  uncommitted: number;
}

export interface ReaderOptions {
  kind: ProcessKind;
  /** Has another process save the catalog, so that a host neither stalls nor grows. */
  delegate?: () => Promise<unknown>;
  onProgress?: (text: string) => void;
}

/** An edition, and what it must take in to reach these tips. */
interface Plan {
  edition: Edition;
  tips: Tips;
  gains: Gains;
}

/** Keeps a catalog level with the store. It runs git only when a ref has moved, and then reads only what differs. */
export class Reader {
  readonly ownCommits = new OwnCommits();
  readonly #repo: Repo;
  readonly #journal: Journal;
  readonly #dir: string;
  readonly #options: ReaderOptions;
  #edition: Edition | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #isHurried: boolean;
  /** The last reading, until this process next waits. One operation asks for it several times. */
  #fresh: { reading: Reading; at: number } | undefined;

  constructor(repo: Repo, journal: Journal, cacheDir: string, options: ReaderOptions) {
    this.#repo = repo;
    this.#journal = journal;
    this.#dir = cacheDir;
    this.#options = options;
    this.#isHurried = options.kind === "hook";
  }

  async read(purged: ReadonlySet<string>): Promise<Reading> {
    const fresh = this.#fresh;
    if (fresh && performance.now() - fresh.at < BREATHE_EVERY_MS && this.#edition?.leavesOut(purged))
      return fresh.reading;

    // Reads seldom wait for anything, so a run of them would keep a host's own work waiting.
    const reading = this.#turn.then(() => breathe()).then(() => this.#refresh(purged));
    // Calls take turns, and what one leaves half done is not built on.
    this.#turn = reading.catch(() => {
      this.#edition = undefined;
    });
    this.#fresh = { reading: await reading, at: performance.now() };
    process.nextTick(() => {
      this.#fresh = undefined;
    });
    return reading;
  }

  /** For work that can be repeated. It checks only the parts that it reads, and starts again if one is damaged. */
  async inAHurry<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isHurried = true;
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof DamagedCatalog)) throw error;
      this.#edition = undefined;
      return work();
    }
  }

  /** The catalog as it was last saved, whatever has become of the repository. */
  async saved(): Promise<Catalog | undefined> {
    return (await this.#load())?.catalog;
  }

  async #refresh(purged: ReadonlySet<string>): Promise<Reading> {
    // Journal first: a record leaves it only after its commit, so this order can miss none.
    const { batches, damaged, newer } = this.#journal.read();
    const waiting = [...batches.values()];
    let edition = await this.#catchUp(await this.#newestEdition(), purged);
    if (await this.#holdsLostEntries(edition, waiting)) {
      await discardCatalogs(this.#dir);
      edition = await this.#catchUp(undefined, purged);
    }
    this.#edition = edition;

    for (const batch of waiting) edition.takeWaiting(batch);
    await this.#settle(edition.catalog);
    if (!this.#options.delegate && edition.isWorthSaving) await edition.save(this.#dir);
    return {
      catalog: edition.catalog,
      skipped: [...edition.basis.skipped, ...damaged, ...newer],
      vanished: edition.basis.vanished,
      uncommitted: sizeOf(waiting),
    };
  }

  async #newestEdition(): Promise<Edition | undefined> {
    const held = this.#edition;
    if (!held) return this.#load();
    const isOutgrown = held.catalog.added > MOST_UNSAVED && (await newestCatalog(this.#dir)) !== held.file;
    return isOutgrown ? this.#load() : held;
  }

  async #load(): Promise<Edition | undefined> {
    const edition = await Edition.load(this.#dir, this.#isHurried);
    // Otherwise loading and the indexing that follows it would be one long pause for a host.
    await breathe();
    return edition;
  }

  /** Returns an edition that has every commit: the known one if it can be built on. */
  async #catchUp(known: Edition | undefined, purged: ReadonlySet<string>): Promise<Edition> {
    let plan = await this.#plan(known, purged);
    if (this.#options.delegate && isHeavy(plan)) {
      await this.#options.delegate();
      plan = await this.#plan(await this.#load(), purged);
    }
    const { edition, tips, gains } = plan;
    if (edition.basis.tips.join() === tips.join()) return edition;

    const { totals } = edition.catalog.statistics;
    const report = (): void => this.#options.onProgress?.(`Reading: ${count(totals.records, "record")}`);
    if (!(await edition.takeGains(this.#repo, gains, report))) {
      await discardCatalogs(this.#dir);
      return this.#catchUp(undefined, purged);
    }
    edition.basis.tips = tips;
    await edition.saveSupplement(this.#dir);
    return edition;
  }

  async #plan(known: Edition | undefined, purged: ReadonlySet<string>): Promise<Plan> {
    const tips = await readRefs(this.#repo, ...BRANCHES.map((branch) => REFS[branch]));
    if (!tips.at(-1)) {
      const advice = "Run `wikiskill doctor --repair`.";
      throw new WikiSkillError("store-unreadable", `${this.#repo.dir} has lost its local branch. ${advice}`);
    }
    if (known?.leavesOut(purged)) {
      this.#takeOwnCommits(known, tips);
      const gains = await this.#gainsBetween(known.basis.tips, tips).catch(() => undefined);
      if (gains) return { edition: known, tips, gains };
    }
    const everything = (await this.#gainsBetween([], tips)) ?? [];
    // The saved one may hold a record that has been purged.
    if (known) await discardCatalogs(this.#dir);
    return { edition: Edition.blank(purged), tips, gains: everything };
  }

  #takeOwnCommits(edition: Edition, tips: Tips): void {
    for (const [index, branch] of BRANCHES.entries()) {
      if (branch === "vanished") continue;
      const steps = this.ownCommits.take(branch, edition.basis.tips[index], tips[index]);
      if (!steps) continue;
      for (const entry of steps.flatMap(({ entries }) => entries))
        edition.takeCommitted(entry, branch === "local");
      edition.basis.tips[index] = tips[index];
    }
  }

  /** Undefined if a file was changed or removed, which is rare enough to start over for. */
  async #gainsBetween(old: Tips, tips: Tips): Promise<Gains | undefined> {
    const changes = await Promise.all(
      tips.map((tip, index) => differences(this.#repo, old[index], tip, ENTRY_FOLDERS)),
    );
    if (changes.some((branch) => branch.some(({ before }) => before))) return undefined;
    return changes.map((branch) => branch.flatMap(({ after }) => after ?? []));
  }

  /** An entry leaves the journal only for a commit, unless the store was swapped, as when a backup is restored. */
  async #holdsLostEntries(edition: Edition, waiting: readonly Batch[]): Promise<boolean> {
    const { uncommitted, basis } = edition;
    const stillTaken = waiting.filter((batch) => edition.hasTaken(batch));
    if (uncommitted.size <= sizeOf(stillTaken)) return false;

    const stillWaiting = new Set(
      waiting.flatMap(({ entries }) => [...entries.local, ...entries.shared]).map(entryPath),
    );
    const gone = [...uncommitted].filter((path) => !stillWaiting.has(path));
    const namesAt = (tip: string | undefined): string[] => gone.map((path) => `${tip}:${path}`);
    const onBranches = await Promise.all(distinct(basis.tips).map((tip) => lookUp(this.#repo, namesAt(tip))));
    for (const path of gone) uncommitted.delete(path);
    return gone.some((_, index) => onBranches.every((objects) => !objects[index]));
  }

  async #settle(catalog: Catalog): Promise<void> {
    let since = performance.now();
    for (const left of catalog.settle()) {
      if (performance.now() - since < BREATHE_EVERY_MS) continue;
      this.#options.onProgress?.(`Indexing: ${count(left, "pattern")} to go`);
      await breathe(undefined, { signal: this.#repo.signal });
      since = performance.now();
    }
    // By then a record's writer has had its reply.
    if (livesLong(this.#options.kind)) setImmediate(() => catalog.index.prepare()).unref();
  }
}

/** What was already indexed from the journal is no new work, however large the commit that it arrives in. */
function isHeavy({ edition, gains }: Plan): boolean {
  return gains.flat().filter(({ path }) => !edition.uncommitted.has(path)).length > INLINE_FILES;
}

function sizeOf(batches: readonly Batch[]): number {
  return batches.reduce((size, { entries }) => size + entries.local.length + entries.shared.length, 0);
}
