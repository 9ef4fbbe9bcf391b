import { distinct } from "../../model/collections.ts";
import { type Entry, isRecord } from "../../model/entries.ts";
import { byTime, dayOf } from "../../model/ids.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import { isSighting, type KnowledgeRecord } from "../../model/records.ts";
import { addVotes, type Tally, type UsageFile } from "../../model/usage.ts";
import type { PackedPostings } from "../../rules/search/postings.ts";
import { ErrorIndex, type Signatures } from "../../rules/search/recall.ts";
import { type SavedSearch, SearchIndex } from "../../rules/search/search.ts";
import { mergeFamily, type Rulings, rulingsOf } from "../../rules/wiki/aliases.ts";
import { foldPattern, type Pattern, type Scope, type Summary, summaryOf } from "../../rules/wiki/fold.ts";

/** Where a drawer's JSON lies in the saved catalog. */
export type Span = [start: number, length: number];

/** A pattern as one kind of reader sees it. Only a pattern with project-only lessons has more than one. */
export interface Card extends Summary {
  title: string;
  /** Absent if it is the same for everyone. */
  scope?: Scope;
  /** On a portable card: the projects that have a card of their own. */
  except?: string[];
}

export interface SavedCatalog {
  spans: Map<string, Span>;
  cards: (Card | undefined)[];
  search: SavedSearch;
  errors: { anchors: PackedPostings; signatures: Span };
  votes: Map<string, Tally>;
  /** New lessons and repeats, by day. */
  daily: Map<string, { lessons: number; repeats: number }>;
  /** When each writer was last heard from. */
  writers: Map<string, string>;
  totals: { records: number; local: number };
}

/** Entries in time order, and which of them stay on this machine. */
export interface Drawer<Item = Entry> {
  entries: Item[];
  localIds: string[];
}

// No pattern id starts with a slash.
const LEDGER = "/ledger";
const RULINGS = "/rulings";
const USAGE = "/usage/";
/** Maps cost some thirty times the memory of packed postings. */
const PACK_EVERY = 2000;

/**
 * Every entry, in a drawer for its pattern, with a card and index entries for each pattern. A drawer is read
 * only when it is needed, and a new record refolds only its own pattern, so neither costs more as the wiki grows.
 */
export class Catalog {
  readonly cards: (Card | undefined)[];
  readonly search: SearchIndex;
  readonly errors: ErrorIndex;
  readonly votes: Map<string, Tally>;
  readonly daily: SavedCatalog["daily"];
  readonly writers: SavedCatalog["writers"];
  readonly totals: SavedCatalog["totals"];
  /** Entries added since it was loaded. */
  added = 0;
  readonly #spans: ReadonlyMap<string, Span>;
  readonly #read: (span: Span) => Buffer;
  readonly #opened = new Map<string, Drawer & { ids: Set<string>; isSorted: boolean }>();
  readonly #unsettled = new Set<string>();
  #documents: Map<string, number[]> | undefined;
  #rulings: Rulings | undefined;

  constructor(saved?: SavedCatalog, read: (span: Span) => Buffer = () => Buffer.alloc(0)) {
    this.cards = saved?.cards ?? [];
    this.search = new SearchIndex(saved?.search);
    const signatures = (): Signatures =>
      saved ? JSON.parse(read(saved.errors.signatures).toString()) : { texts: [], ofDocument: [] };
    this.errors = new ErrorIndex(this.search, signatures, saved?.errors.anchors);
    this.votes = saved?.votes ?? new Map();
    this.daily = saved?.daily ?? new Map();
    this.writers = saved?.writers ?? new Map();
    this.totals = saved?.totals ?? { records: 0, local: 0 };
    this.#spans = saved?.spans ?? new Map();
    this.#read = read;
  }

  static of(entries: Iterable<Entry>): Catalog {
    const catalog = new Catalog();
    for (const entry of entries) catalog.add(entry, false);
    Array.from(catalog.settle());
    return catalog;
  }

  get rulings(): Rulings {
    this.#rulings ??= rulingsOf(this.#drawer<KnowledgeRecord>(RULINGS).entries);
    return this.#rulings;
  }

  get ledger(): Drawer<LedgerEntry> {
    return this.#drawer(LEDGER);
  }

  /** The records that name this very id, whatever it was merged into. */
  recordsOf(patternId: string): Drawer<KnowledgeRecord> {
    return this.#drawer(patternId);
  }

  /** The records of a pattern and of its aliases. */
  gather(id: string): KnowledgeRecord[] {
    const ids = [id, ...(this.rulings.aliasesOf.get(id) ?? [])];
    return ids.flatMap((each) => this.recordsOf(each).entries).sort(byTime);
  }

  find(id: string, scope: Scope): Pattern | undefined {
    const canonical = this.rulings.aliases.get(id) ?? id;
    return foldPattern(canonical, this.gather(canonical), this.rulings, scope);
  }

  *allRecords(): Generator<Drawer<KnowledgeRecord>> {
    for (const key of this.#keys()) if (!key.startsWith("/")) yield this.recordsOf(key);
  }

  /** Day by day, from the day of `since` on. */
  *usage(since = ""): Generator<Drawer<UsageFile>> {
    for (const key of this.#keys()
      .filter((name) => name.startsWith(USAGE))
      .sort())
      if (key >= USAGE + dayOf(since)) yield this.#drawer(key);
  }

  /** An entry counts once, and is the team's as soon as any copy of it is. */
  add(entry: Entry, isLocal: boolean): void {
    const key = isRecord(entry) ? entry.patternId : entry.type === "usage" ? USAGE + dayOf(entry.at) : LEDGER;
    const { isNew, localChange } = this.#file(key, entry, isLocal);
    if (isRecord(entry)) this.totals.local += localChange;
    if (!isNew) return;
    this.added++;
    if (entry.at > (this.writers.get(entry.writer) ?? "")) this.writers.set(entry.writer, entry.at);
    if (entry.type === "usage") addVotes(this.votes, entry.votes);
    if (!isRecord(entry)) return;
    this.totals.records++;
    this.#unsettled.add(key);
    if (isSighting(entry)) {
      const day = this.daily.get(dayOf(entry.at)) ?? { lessons: 0, repeats: 0 };
      day[entry.type === "lesson" ? "lessons" : "repeats"]++;
      this.daily.set(dayOf(entry.at), day);
    }
    if (isSighting(entry) || entry.type === "revise") return;
    this.#file(RULINGS, entry, isLocal);
    this.#rulings = undefined;
  }

  /** Brings cards and indexes up to date, pausing after each pattern with how many are left. */
  *settle(): Generator<number> {
    if (this.#unsettled.size === 0) return;
    const ids = mergeFamily(this.#unsettled, this.rulings);
    this.#unsettled.clear();
    for (const id of ids) {
      this.#refold(id);
      if (this.search.unpacked >= PACK_EVERY) this.search.pack();
      ids.delete(id);
      yield ids.size;
    }
  }

  save(put: (drawer: Buffer) => Span): SavedCatalog {
    const spans = new Map<string, Span>();
    for (const key of this.#keys()) {
      const span = this.#opened.has(key) ? undefined : this.#spans.get(key);
      spans.set(key, put(span ? this.#read(span) : Buffer.from(JSON.stringify(this.#drawer(key)))));
    }
    const { anchors, ...signatures } = this.errors.pack();
    const errors = { anchors, signatures: put(Buffer.from(JSON.stringify(signatures))) };
    const { cards, votes, daily, writers, totals } = this;
    return {
      spans,
      cards,
      votes,
      daily,
      writers,
      totals,
      search: this.search.pack(),
      errors,
    };
  }

  #refold(id: string): void {
    const records = this.rulings.aliases.has(id) ? [] : this.gather(id);
    const isScoped = records.some(
      (record) => Object(record.type === "revise" ? record.text : record).transfer === "project-only",
    );
    const projects = distinct(records.map(({ project }) => project));
    const readers: Pick<Card, "scope" | "except">[] = isScoped
      ? [
          { scope: "all" },
          { scope: "portable", except: projects },
          ...projects.map((project) => ({ scope: { project } })),
        ]
      : [{}];

    const documents = this.#documentsOf(id);
    while (documents.length < readers.length) documents.push(this.cards.push(undefined) - 1);
    documents.forEach((document, index) => {
      const reader = readers[index];
      const pattern = reader && foldPattern(id, records, this.rulings, reader.scope ?? "all");
      this.cards[document] = pattern && { ...summaryOf(pattern), title: pattern.title, ...reader };
      this.search.set(document, pattern);
      this.errors.set(document, pattern);
    });
  }

  #documentsOf(id: string): number[] {
    if (!this.#documents) {
      this.#documents = new Map();
      for (const [document, card] of this.cards.entries())
        if (card) this.#documentsOf(card.id).push(document);
    }
    const documents = this.#documents.get(id) ?? [];
    this.#documents.set(id, documents);
    return documents;
  }

  #file(key: string, entry: Entry, isLocal: boolean): { isNew: boolean; localChange: number } {
    let drawer = this.#opened.get(key);
    if (!drawer) {
      const stored = this.#drawer<Entry>(key);
      drawer = { ...stored, ids: new Set(stored.entries.map(({ id }) => id)), isSorted: true };
      this.#opened.set(key, drawer);
    }
    const [isNew, locals] = [!drawer.ids.has(entry.id), drawer.localIds.length];
    if (isNew) {
      drawer.ids.add(entry.id);
      drawer.entries.push(entry);
      drawer.isSorted = false;
      if (isLocal) drawer.localIds.push(entry.id);
    } else if (!isLocal) drawer.localIds = drawer.localIds.filter((id) => id !== entry.id);
    return { isNew, localChange: drawer.localIds.length - locals };
  }

  #drawer<Item>(key: string): Drawer<Item> {
    const [opened, span] = [this.#opened.get(key), this.#spans.get(key)];
    if (!opened) return span ? JSON.parse(this.#read(span).toString()) : { entries: [], localIds: [] };
    if (!opened.isSorted) opened.entries.sort(byTime);
    opened.isSorted = true;
    return { entries: [...opened.entries] as Item[], localIds: opened.localIds };
  }

  #keys(): string[] {
    return distinct([...this.#spans.keys(), ...this.#opened.keys()]);
  }
}

export function isVisible({ scope, except }: Card, reader: Scope): boolean {
  if (scope === undefined || scope === reader) return true;
  if (typeof reader === "string" || scope === "all") return false;
  return scope === "portable" ? !except?.includes(reader.project) : scope.project === reader.project;
}
