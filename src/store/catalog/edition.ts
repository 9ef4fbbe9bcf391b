import type { TreeFile } from "../../git/objects.ts";
import type { Repo } from "../../git/run.ts";
import {
  type Entry,
  entryPath,
  isEntry,
  isRecord,
  parseEntry,
  type Unreadable,
} from "../../model/entries.ts";
import { VERSION } from "../../model/version.ts";
import type { Batch } from "../records/journal.ts";
import { entryFiles } from "../records/snapshot.ts";
import { Catalog, type SavedCatalog } from "./catalog.ts";
import { openCatalog, writeCatalog } from "./catalog-file.ts";
import { readSupplement, writeSupplement } from "./catalog-supplement.ts";
import type { Span } from "./drawers.ts";

/** Raise it when a saved catalog of this release would be read wrongly. */
const CATALOG_VERSION = `${VERSION}/13`;

/** The tips of the vanished, shared and local branches, in that order. */
export type Tips = (string | undefined)[];
/** The entry files that each of those branches has gained. */
export type Gains = TreeFile[][];

/** What a catalog was built from. */
interface Basis {
  tips: Tips;
  purged: ReadonlySet<string>;
  skipped: Unreadable[];
  vanished: number;
}

type Addition = [entry: Entry, isLocal: boolean];

interface Head {
  version: string;
  basis: Basis;
  catalog: SavedCatalog;
  /** A part of its own, since it is long after a large batch, and a supplement soon replaces it. */
  uncommitted: Span;
}

interface Supplement {
  basis: Basis;
  additions: Addition[];
  uncommitted: string[];
}

/** A catalog, with the state of the store that it shows. */
export class Edition {
  readonly catalog: Catalog;
  readonly basis: Basis;
  /** The paths of the entries that it has from the journal, and has not seen committed yet. */
  readonly uncommitted: Set<string>;
  /** The name of the file that it was loaded from. */
  readonly file: string | undefined;
  /** What that file lacks. Undefined once that is too much for a supplement. */
  #additions: Addition[] | undefined;
  readonly #batchesTaken = new WeakSet<Batch>();

  private constructor(catalog: Catalog, basis: Basis, uncommitted: readonly string[] = [], file?: string) {
    this.catalog = catalog;
    this.basis = basis;
    this.uncommitted = new Set(uncommitted);
    this.file = file;
    this.#additions = file === undefined ? undefined : [];
  }

  static blank(purged: ReadonlySet<string>): Edition {
    return new Edition(new Catalog(), { tips: [], purged, skipped: [], vanished: 0 });
  }

  static async load(dir: string, isHurried: boolean): Promise<Edition | undefined> {
    const file = await openCatalog<Head>(dir, isHurried);
    if (file?.head.version !== CATALOG_VERSION) return undefined;
    const { head, name, read } = file;
    const { basis, additions, uncommitted } = readSupplement<Supplement>(dir, name) ?? {
      basis: head.basis,
      additions: [],
      uncommitted: JSON.parse(read(head.uncommitted).toString()),
    };
    const edition = new Edition(new Catalog(head.catalog, read), basis, uncommitted, name);
    for (const addition of additions) edition.#add(...addition);
    return edition;
  }

  /** Saving costs about as much as indexing one record in 400 again. */
  get isWorthSaving(): boolean {
    const { added, statistics } = this.catalog;
    return added >= Math.max(25, statistics.totals.records / 400);
  }

  leavesOut(purged: ReadonlySet<string>): boolean {
    return [...this.basis.purged].join() === [...purged].join();
  }

  hasTaken(batch: Batch): boolean {
    return this.#batchesTaken.has(batch);
  }

  takeWaiting(batch: Batch): void {
    if (this.hasTaken(batch)) return;
    this.#batchesTaken.add(batch);
    for (const branch of ["local", "shared"] as const) {
      for (const entry of batch.entries[branch]) {
        this.uncommitted.add(entryPath(entry));
        this.#add(entry, branch === "local");
      }
    }
  }

  takeCommitted(entry: Entry, isLocal: boolean): void {
    if (this.uncommitted.size > 0) this.uncommitted.delete(entryPath(entry));
    this.#add(entry, isLocal);
  }

  /** False if the edition is now wrong: an entry that it took for the team's has gone to the local branch, as on leaving. */
  async takeGains(repo: Repo, gains: Gains, afterEachSlice: () => void): Promise<boolean> {
    const [vanished = [], shared = [], local = []] = gains;
    // Where the remote has altered a record, the copy that was set aside is the original.
    const originals = new Set(vanished.map(({ path }) => path));
    const teams = [...vanished, ...shared.filter(({ path }) => !originals.has(path))];
    this.basis.vanished += vanished.length;
    for (const files of [teams, local]) {
      for await (const slice of entryFiles(repo, files)) {
        for (const parsed of slice.map(parseEntry)) {
          if (isEntry(parsed) && files === local && this.#awaitsAsShared(parsed)) return false;
          if (isEntry(parsed)) this.takeCommitted(parsed, files === local);
          else this.basis.skipped.push(parsed);
        }
        afterEachSlice();
      }
    }
    return true;
  }

  #awaitsAsShared(entry: Entry): boolean {
    if (entry.type === "usage" || !this.uncommitted.has(entryPath(entry)) || this.basis.purged.has(entry.id))
      return false;
    const { localIds } = isRecord(entry) ? this.catalog.recordsOf(entry.patternId) : this.catalog.ledger;
    return !localIds.includes(entry.id);
  }

  // Neither of these may fail a read because the disk is full.
  async save(dir: string): Promise<void> {
    this.catalog.added = 0;
    this.#additions = undefined;
    const headOf = (put: (bytes: Buffer) => Span): Head => ({
      version: CATALOG_VERSION,
      basis: this.basis,
      catalog: this.catalog.save(put),
      uncommitted: put(Buffer.from(JSON.stringify([...this.uncommitted]))),
    });
    await writeCatalog(dir, headOf).catch(() => {});
  }

  async saveSupplement(dir: string): Promise<void> {
    if (!this.file || !this.#additions) return;
    const supplement: Supplement = {
      basis: this.basis,
      additions: this.#additions,
      uncommitted: [...this.uncommitted],
    };
    await writeSupplement(dir, this.file, supplement).catch(() => {});
  }

  #add(entry: Entry, isLocal: boolean): void {
    if (this.basis.purged.has(entry.id)) return;
    const hasChanged = this.catalog.add(entry, isLocal);
    if (this.isWorthSaving) this.#additions = undefined;
    if (hasChanged) this.#additions?.push([entry, isLocal]);
  }
}
