import { distinct } from "../../model/collections.ts";
import type { Entry } from "../../model/entries.ts";
import { byTime } from "../../model/ids.ts";

/** Where a drawer's JSON lies in the saved catalog. */
export type Span = [start: number, length: number];

/** Entries in time order, and which of them stay on this machine. */
export interface Drawer<Item = Entry> {
  entries: Item[];
  localIds: string[];
}

interface OpenDrawer extends Drawer {
  ids: Set<string>;
  isSorted: boolean;
}

/** Entries, grouped under keys. A saved drawer is parsed only when it is needed. */
export class Drawers {
  readonly #spans: ReadonlyMap<string, Span>;
  readonly #read: (span: Span) => Buffer;
  readonly #opened = new Map<string, OpenDrawer>();

  constructor(spans: ReadonlyMap<string, Span>, read: (span: Span) => Buffer) {
    this.#spans = spans;
    this.#read = read;
  }

  keys(): string[] {
    return distinct([...this.#spans.keys(), ...this.#opened.keys()]);
  }

  /** The caller chose the key, and so knows which kind of entry is filed under it. */
  get<Item extends Entry>(key: string): Drawer<Item> {
    const opened = this.#opened.get(key);
    if (!opened) {
      const span = this.#spans.get(key);
      return span ? JSON.parse(this.#read(span).toString()) : { entries: [], localIds: [] };
    }
    if (!opened.isSorted) opened.entries.sort(byTime);
    opened.isSorted = true;
    return { entries: [...opened.entries] as Item[], localIds: opened.localIds };
  }

  /** An entry counts once, and is the team's as soon as any copy of it is. */
  add(key: string, entry: Entry, isLocal: boolean): { isNew: boolean; localChange: number } {
    const drawer = this.#open(key);
    const isNew = !drawer.ids.has(entry.id);
    const localsBefore = drawer.localIds.length;
    if (isNew) {
      drawer.ids.add(entry.id);
      drawer.entries.push(entry);
      drawer.isSorted = false;
      if (isLocal) drawer.localIds.push(entry.id);
    } else if (!isLocal) {
      drawer.localIds = drawer.localIds.filter((id) => id !== entry.id);
    }
    return { isNew, localChange: drawer.localIds.length - localsBefore };
  }

  save(put: (bytes: Buffer) => Span): Map<string, Span> {
    const spans = new Map<string, Span>();
    for (const key of this.keys()) {
      const unchanged = this.#opened.has(key) ? undefined : this.#spans.get(key);
      spans.set(key, put(unchanged ? this.#read(unchanged) : Buffer.from(JSON.stringify(this.get(key)))));
    }
    return spans;
  }

  #open(key: string): OpenDrawer {
    const opened = this.#opened.get(key);
    if (opened) return opened;
    const stored = this.get(key);
    const drawer = { ...stored, ids: new Set(stored.entries.map(({ id }) => id)), isSorted: true };
    this.#opened.set(key, drawer);
    return drawer;
  }
}
