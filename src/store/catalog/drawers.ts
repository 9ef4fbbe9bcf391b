import { distinct, indexInSorted } from "../../model/collections.ts";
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

/** Flat, so that it loads at once however many drawers there are. */
export interface SavedDrawers {
  /** One a line. */
  keys: string;
  /** Two numbers for each key. */
  spans: Float64Array;
}

/** Past this much long text, open drawers are packed into bytes, which take a fraction of the memory. */
const MOST_OPEN_CHARS = 16_000_000;

/** Entries, grouped under keys. A saved drawer is parsed only when it is needed. */
export class Drawers {
  readonly #savedKeys: string[];
  readonly #spans: Float64Array;
  readonly #read: (span: Span) => Buffer;
  readonly #opened = new Map<string, OpenDrawer>();
  readonly #packed = new Map<string, Buffer>();
  #openChars = 0;

  constructor(saved: SavedDrawers | undefined, read: (span: Span) => Buffer) {
    this.#savedKeys = saved?.keys ? saved.keys.split("\n") : [];
    this.#spans = saved?.spans ?? new Float64Array();
    this.#read = read;
  }

  keys(): string[] {
    return distinct([...this.#savedKeys, ...this.#packed.keys(), ...this.#opened.keys()]);
  }

  /** The caller chose the key, and so knows which kind of entry is filed under it. */
  get<Item extends Entry>(key: string): Drawer<Item> {
    const opened = this.#opened.get(key);
    if (!opened) {
      const bytes = this.#closed(key);
      return bytes ? JSON.parse(bytes.toString()) : { entries: [], localIds: [] };
    }
    if (!opened.isSorted) opened.entries.sort(byTime);
    opened.isSorted = true;
    return { entries: [...opened.entries] as Item[], localIds: opened.localIds };
  }

  /** An entry counts once, and is the team's as soon as any copy of it is. */
  add(key: string, entry: Entry, isLocal: boolean): { isNew: boolean; localChange: number } {
    if (this.#openChars > MOST_OPEN_CHARS) this.#pack();
    if (entry.type === "lesson") this.#openChars += entry.details?.length ?? 0;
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

  save(put: (bytes: Buffer) => Span): SavedDrawers {
    const keys = this.keys().sort();
    const spans = keys.flatMap((key) => put(this.#bytesOf(key)));
    return { keys: keys.join("\n"), spans: Float64Array.from(spans) };
  }

  #bytesOf(key: string): Buffer {
    const unchanged = this.#opened.has(key) ? undefined : this.#closed(key);
    return unchanged ?? Buffer.from(JSON.stringify(this.get(key)));
  }

  #closed(key: string): Buffer | undefined {
    const packed = this.#packed.get(key);
    if (packed) return packed;
    const index = indexInSorted(this.#savedKeys, key);
    const [start, length] = index < 0 ? [] : this.#spans.subarray(2 * index);
    return start === undefined || length === undefined ? undefined : this.#read([start, length]);
  }

  #pack(): void {
    for (const key of this.#opened.keys()) this.#packed.set(key, this.#bytesOf(key));
    this.#opened.clear();
    this.#openChars = 0;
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
