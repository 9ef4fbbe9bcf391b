import { setImmediate as breathe } from "node:timers/promises";
import { differences, lookUp, type TreeFile } from "../../git/objects.ts";
import { readRefs } from "../../git/refs.ts";
import type { Repo } from "../../git/run.ts";
import { distinct } from "../../model/collections.ts";
import { type Entry, entryPath, isEntry, parseEntry, type Unreadable } from "../../model/entries.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { ENTRY_FOLDERS } from "../../model/layout.ts";
import type { ProcessKind } from "../../model/process-kind.ts";
import { count } from "../../model/text.ts";
import { VERSION } from "../../model/version.ts";
import { REFS } from "../records/branches.ts";
import type { Batch, Journal, Step } from "../records/journal.ts";
import { entryFiles } from "../records/snapshot.ts";
import { Catalog, type SavedCatalog } from "./catalog.ts";
import {
  type CatalogFile,
  DamagedCatalog,
  discardCatalogs,
  newestCatalog,
  openCatalog,
  writeCatalog,
} from "./catalog-file.ts";
import { readSupplement, writeSupplement } from "./catalog-supplement.ts";

/** Raise it when a saved catalog of this release would be read wrongly. */
const CATALOG_VERSION = `${VERSION}/8`;
const BRANCHES = [REFS.vanished, REFS.shared, REFS.local];
const STEPS_EXPECTED = 16;
/** A larger commit, such as an import's, is not worth keeping in memory. */
const ENTRIES_EXPECTED = 100;
const MOST_UNSAVED = 2000;
const BREATHE_EVERY_MS = 10;
/** More than this many new files are indexed by `delegate`, where there is one. */
const INLINE_FILES = 300;

/** Everything this machine knows: both branches, what vanished from the remote, and the journal. */
export interface Reading {
  catalog: Catalog;
  skipped: Unreadable[];
  vanished: number;
  uncommitted: number;
}

export interface ReaderOptions {
  /** Has another process save the catalog, so that a long-lived host neither stalls nor grows. */
  delegate?: () => Promise<unknown>;
  kind: ProcessKind;
  onProgress?: (text: string) => void;
}

/** What a catalog was built from. */
interface Basis {
  version: string;
  tips: (string | undefined)[];
  purged: string;
  skipped: Unreadable[];
  vanished: number;
  /** The paths of the entries that it has from the journal, and has not seen committed yet. */
  uncommitted: Set<string>;
}

type Committed = [entry: Entry, isLocal: boolean];

interface Loaded extends Basis {
  catalog: Catalog;
  file?: CatalogFile<unknown>;
  /** What `file` lacks. Undefined if there is no file to supplement. */
  since?: Committed[];
}

/** Keeps a catalog level with the store. It runs git only when a ref has moved, and then reads only what differs. */
export class Reader {
  readonly #repo: Repo;
  readonly #journal: Journal;
  readonly #dir: string;
  readonly #options: ReaderOptions;
  #state: Loaded | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #isHurried: boolean;
  #expected: Step[] = [];
  #seen = new WeakSet<object>();

  constructor(repo: Repo, journal: Journal, cacheDir: string, options: ReaderOptions) {
    this.#repo = repo;
    this.#journal = journal;
    this.#dir = cacheDir;
    this.#options = options;
    this.#isHurried = options.kind === "hook";
  }

  read(purged: ReadonlySet<string>): Promise<Reading> {
    // Reads seldom wait for anything, so a run of them would keep a host's own work waiting.
    const reading = this.#turn.then(() => breathe()).then(() => this.#refresh(purged));
    // Calls take turns, and what one leaves half done is not built on.
    this.#turn = reading.catch(() => {
      this.#state = undefined;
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
      this.#state = undefined;
      return work();
    }
  }

  /** Told of this process's own commits, it need not ask git what they hold. */
  expect(step: Step): void {
    if (step.from === step.to || step.entries.length > ENTRIES_EXPECTED) return;
    this.#expected = [...this.#expected.slice(-STEPS_EXPECTED), step];
  }

  /** The catalog as it was last saved, whatever has become of the repository. */
  async saved(): Promise<Catalog | undefined> {
    return (await this.#load())?.catalog;
  }

  async #refresh(purged: ReadonlySet<string>): Promise<Reading> {
    // Journal first: a record leaves it only after its commit, so this order can miss none.
    const { batches, damaged, newer } = this.#journal.read();
    const tips = await readRefs(this.#repo, ...BRANCHES);
    let state = this.#state;
    if (state) this.#takeOwnSteps(state, tips, purged);
    if (state && (await this.#hasOutgrown(state))) state = undefined;
    if (state?.purged !== [...purged].join() || state.tips.join() !== tips.join())
      state = await this.#follow(state, tips, purged);
    if (await this.#holdsLostEntries(state, [...batches.values()])) {
      await discardCatalogs(this.#dir);
      state = await this.#follow(undefined, tips, purged);
    }
    if (state.catalog !== this.#state?.catalog) this.#seen = new WeakSet();
    this.#state = state;

    const { catalog } = state;
    let uncommitted = 0;
    for (const batch of batches.values()) {
      const { local, shared } = batch.entries;
      uncommitted += local.length + shared.length;
      if (this.#seen.has(batch)) continue;
      this.#seen.add(batch);
      for (const entry of [...local, ...shared]) state.uncommitted.add(entryPath(entry));
      for (const entry of local) if (!purged.has(entry.id)) catalog.add(entry, true);
      for (const entry of shared) if (!purged.has(entry.id)) catalog.add(entry, false);
    }
    await this.#settle(catalog);
    if (!this.#options.delegate && isDue(catalog)) await this.#save(state);
    return {
      catalog,
      skipped: [...state.skipped, ...damaged, ...newer],
      vanished: state.vanished,
      uncommitted,
    };
  }

  /**
   * A long-lived host keeps in memory each record that it has added since its catalog was loaded. Once there are
   * many, and the worker has saved a newer catalog, loading that one frees them.
   */
  async #hasOutgrown({ catalog, file }: Loaded): Promise<boolean> {
    if (!this.#options.delegate || catalog.added <= MOST_UNSAVED) return false;
    return (await newestCatalog(this.#dir)) !== file?.name;
  }

  /** An entry leaves the journal only for a commit, unless the store was swapped, as when a backup is restored. */
  async #holdsLostEntries({ uncommitted, tips }: Loaded, batches: readonly Batch[]): Promise<boolean> {
    const waiting = batches.flatMap(({ entries }) => [...entries.local, ...entries.shared]);
    if (
      uncommitted.size === 0 ||
      (uncommitted.size <= waiting.length && batches.every((batch) => this.#seen.has(batch)))
    )
      return false;
    const stillWaiting = new Set(waiting.map(entryPath));
    const gone = [...uncommitted].filter((path) => !stillWaiting.has(path));
    const onBranches = await Promise.all(
      distinct(tips).map((tip) =>
        lookUp(
          this.#repo,
          gone.map((path) => `${tip}:${path}`),
        ),
      ),
    );
    for (const path of gone) uncommitted.delete(path);
    return gone.some((_, index) => onBranches.every((objects) => !objects[index]));
  }

  #takeOwnSteps(state: Loaded, tips: Basis["tips"], purged: ReadonlySet<string>): void {
    for (const [index, ref] of BRANCHES.entries()) {
      const steps: Step[] = [];
      for (let tip = tips[index]; tip !== state.tips[index]; tip = steps[0]?.from) {
        const step = this.#expected.find(({ branch, to }) => REFS[branch] === ref && to === tip);
        if (!step) return;
        steps.unshift(step);
      }
      for (const { entries, branch } of steps)
        for (const entry of entries) if (!purged.has(entry.id)) add(state, entry, branch === "local");
      state.tips[index] = tips[index];
      this.#expected = this.#expected.filter((step) => !steps.includes(step));
    }
  }

  async #follow(
    known: Loaded | undefined,
    seen: Basis["tips"],
    purged: ReadonlySet<string>,
  ): Promise<Loaded> {
    const isOutdone = known && isDue(known.catalog) && (await newestCatalog(this.#dir)) !== known.file?.name;
    let state = known && !isOutdone ? known : await this.#load();
    // A catalog that another process has just saved may be ahead of the tips that were seen.
    let tips = state === known ? seen : await readRefs(this.#repo, ...BRANCHES);
    if (!tips.at(-1)) {
      const advice = "Run `wikiskill doctor --repair`.";
      throw new WikiSkillError("store-unreadable", `${this.#repo.dir} has lost its local branch. ${advice}`);
    }
    const blank = (): Loaded => ({
      version: CATALOG_VERSION,
      tips: [],
      purged: [...purged].join(),
      skipped: [],
      vanished: 0,
      uncommitted: new Set(),
      catalog: new Catalog(),
    });
    const plan = async (): Promise<[Loaded, TreeFile[][]]> => {
      const added = state?.purged === blank().purged && (await this.#addedSince(state, tips).catch(() => {}));
      if (state && added) return [state, added];
      const everything = (await this.#addedSince(blank(), tips)) ?? [];
      // It may hold a record that has been purged.
      if (state) await discardCatalogs(this.#dir);
      return [blank(), everything];
    };

    let [base, added] = await plan();
    // What was already indexed from the journal is no new work, however large the commit that it arrives in.
    const unseen = added.flat().filter(({ path }) => !base.uncommitted.has(path));
    if (this.#options.delegate && unseen.length > INLINE_FILES) {
      await this.#options.delegate();
      [state, tips] = [await this.#load(), await readRefs(this.#repo, ...BRANCHES)];
      [base, added] = await plan();
    }
    await this.#take(base, added, purged);
    const followed = { ...base, tips };
    if (base.tips.join() !== tips.join() && !isDue(base.catalog)) await this.#supplement(followed);
    return followed;
  }

  /** Undefined if a file was changed or removed, which is rare enough to start over for. */
  async #addedSince({ tips: old }: Basis, tips: Basis["tips"]): Promise<TreeFile[][] | undefined> {
    const changes = await Promise.all(
      tips.map((tip, index) => differences(this.#repo, old[index], tip, ENTRY_FOLDERS)),
    );
    if (changes.some((branch) => branch.some(({ before }) => before))) return undefined;
    return changes.map((branch) => branch.flatMap(({ after }) => after ?? []));
  }

  async #take(state: Loaded, added: readonly TreeFile[][], purged: ReadonlySet<string>): Promise<void> {
    const [vanished = [], shared = [], local = []] = added;
    // Where the remote has altered a record, the copy that was set aside is the original.
    const originals = new Set(vanished.map(({ path }) => path));
    const teams = [...vanished, ...shared.filter(({ path }) => !originals.has(path))];
    state.vanished += vanished.length;
    for (const files of [teams, local]) {
      for await (const batch of entryFiles(this.#repo, files)) {
        for (const parsed of batch.map(parseEntry)) {
          if (!isEntry(parsed)) state.skipped.push(parsed);
          else if (!purged.has(parsed.id)) add(state, parsed, files === local);
        }
        this.#options.onProgress?.(`Reading: ${count(state.catalog.statistics.totals.records, "record")}`);
      }
    }
  }

  async #settle(catalog: Catalog): Promise<void> {
    let since = performance.now();
    for (const left of catalog.settle()) {
      if (performance.now() - since < BREATHE_EVERY_MS) continue;
      this.#options.onProgress?.(`Indexing: ${count(left, "pattern")} to go`);
      await breathe(undefined, { signal: this.#repo.signal });
      since = performance.now();
    }
  }

  async #load(): Promise<Loaded | undefined> {
    const file = await openCatalog<Basis & { saved: SavedCatalog }>(this.#dir, this.#isHurried);
    if (file?.head.version !== CATALOG_VERSION) return undefined;
    const { saved, ...basis } = file.head;
    const catalog = new Catalog(saved, file.read);
    const { since = [], ...later } =
      readSupplement<Basis & { since: Committed[] }>(this.#dir, file.name) ?? {};
    for (const committed of since) catalog.add(...committed);
    // Otherwise loading and the indexing that follows it would be one long pause for a host.
    await breathe();
    return { ...basis, ...later, catalog, file, since };
  }

  // Neither of these may fail a read because the disk is full.
  async #save(state: Loaded): Promise<void> {
    const { catalog, file: _file, since: _since, ...basis } = state;
    catalog.added = 0;
    state.since = undefined;
    await writeCatalog(this.#dir, (put) => ({ ...basis, saved: catalog.save(put) })).catch(() => {});
  }

  async #supplement({ catalog: _, file, ...content }: Loaded): Promise<void> {
    if (file && content.since) await writeSupplement(this.#dir, file.name, content).catch(() => {});
  }
}

function add(state: Loaded, ...committed: Committed): void {
  const { catalog, uncommitted } = state;
  if (uncommitted.size > 0) uncommitted.delete(entryPath(committed[0]));
  catalog.add(...committed);
  if (isDue(catalog)) state.since = undefined;
  state.since?.push(committed);
}

/** Saving costs about as much as indexing one record in 400 again. */
function isDue({ added, statistics }: Catalog): boolean {
  return added >= Math.max(25, statistics.totals.records / 400);
}
