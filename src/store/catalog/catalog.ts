import { deserialize, serialize } from "node:v8";
import { distinct } from "../../model/collections.ts";
import { type Entry, isRecord } from "../../model/entries.ts";
import { byTime, dayOf } from "../../model/ids.ts";
import type { LedgerEntry } from "../../model/ledger.ts";
import { ofType } from "../../model/ledger.ts";
import { isSighting, type KnowledgeRecord, transferSetBy } from "../../model/records.ts";
import type { UsageFile } from "../../model/usage.ts";
import { rivalsOf } from "../../rules/learn/methods.ts";
import { gistKeyOf } from "../../rules/meaning/gist.ts";
import { idsCitedBy } from "../../rules/search/citations.ts";
import { CommandIndex } from "../../rules/search/command-index.ts";
import { filesAbout } from "../../rules/search/file-index.ts";
import type { SavedIndex } from "../../rules/search/pattern-index.ts";
import { PatternIndex } from "../../rules/search/pattern-index.ts";
import { isLong } from "../../rules/session/notes.ts";
import { stacksOfLesson } from "../../rules/session/stacks.ts";
import { mergeFamily, type RetractionsAndMerges, retractionsAndMergesOf } from "../../rules/wiki/aliases.ts";
import { foldPattern, type Pattern, type Summary, summaryOf } from "../../rules/wiki/fold.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import { projectsIn, projectsOf } from "../../rules/wiki/visibility.ts";
import type { Drawer, SavedDrawers, Span } from "./drawers.ts";
import { Drawers } from "./drawers.ts";
import type { Statistics } from "./statistics.ts";
import { countEntry, noStatistics } from "./statistics.ts";

/** A pattern as one kind of reader sees it. Only a pattern with project-only lessons has more than one. */
export interface Card extends Summary {
  title: string;
  /** The id that it was merged into, where its reader may not see that id. */
  filedUnder?: string;
  /** The key of its vectors, for search by meaning. */
  gist: number;
  isLong: boolean;
  writers: number;
  /** The sessions that had been shown it before they met the problem. */
  shown: number;
  /** The languages and tools that it is about, and the agents that load it by themselves. Absent if none. */
  stacks?: string[];
  loadedBy?: string[];
  /** The starts of the shell commands that it has advice on. Absent if none. */
  commands?: string[];
  /** The ids that its text refers to. Absent if none. */
  cites?: string[];
  /** These three are absent unless they hold. */
  expires?: string;
  isDisputed?: true;
  hasFiles?: true;
  /** The newest lesson that disputes its method. */
  rivalId?: string;
  /** Present if it comes from imported notes alone, and nobody has said that it holds everywhere. */
  isOnlyImported?: true;
  /** Absent if it is the same for everyone. */
  scope?: Scope;
  /** The projects that have a card of their own for this pattern. */
  projectsWithCards?: string[];
}

export interface SavedCatalog {
  drawers: SavedDrawers;
  /** As JSON, which loads faster than the objects would. */
  cards: string;
  index: Record<keyof SavedIndex, Span>;
  statistics: Statistics;
}

// No pattern id starts with a slash.
const LEDGER = "/ledger";
const RETRACTIONS_AND_MERGES = "/retractions-and-merges";
const USAGE = "/usage/";
/**
 * Every entry, in a drawer for its pattern, with a card and index entries for each pattern. A drawer is read
 * only when it is needed, and a new record refolds only its own pattern, so neither costs more as the wiki grows.
 */
export class Catalog {
  readonly cards: (Card | undefined)[];
  readonly index: PatternIndex;
  readonly statistics: Statistics;
  /** Entries added since it was loaded. */
  added = 0;
  readonly #drawers: Drawers;
  readonly #unsettled = new Set<string>();
  #documents: Map<string, number[]> | undefined;
  #retractionsAndMerges: RetractionsAndMerges | undefined;
  #commands: CommandIndex | undefined;

  constructor(saved?: SavedCatalog, read: (span: Span) => Buffer = () => Buffer.alloc(0)) {
    const cards: (Card | null)[] = saved ? JSON.parse(saved.cards) : [];
    this.cards = cards.map((card) => card ?? undefined);
    this.index = new PatternIndex((part) => saved && deserialize(read(saved.index[part])));
    this.statistics = saved?.statistics ?? noStatistics();
    this.#drawers = new Drawers(saved?.drawers, read);
  }

  static of(entries: Iterable<Entry>): Catalog {
    const catalog = new Catalog();
    for (const entry of entries) catalog.add(entry, false);
    Array.from(catalog.settle());
    return catalog;
  }

  get retractionsAndMerges(): RetractionsAndMerges {
    this.#retractionsAndMerges ??= retractionsAndMergesOf(
      this.#drawers.get<KnowledgeRecord>(RETRACTIONS_AND_MERGES).entries,
    );
    return this.#retractionsAndMerges;
  }

  /** Made from the cards when it is first asked for, so it needs no part of the saved index. */
  get commands(): CommandIndex {
    if (this.#commands) return this.#commands;
    this.#commands = new CommandIndex();
    for (const [document, card] of this.cards.entries())
      if (card?.commands) this.#commands.add(document, card.commands);
    return this.#commands;
  }

  get retractions(): KnowledgeRecord[] {
    return ofType(this.#drawers.get<KnowledgeRecord>(RETRACTIONS_AND_MERGES).entries, "retract");
  }

  get ledger(): Drawer<LedgerEntry> {
    return this.#drawers.get(LEDGER);
  }

  /** The records that name this very id, whatever it was merged into. */
  recordsOf(patternId: string): Drawer<KnowledgeRecord> {
    return this.#drawers.get(patternId);
  }

  /** The records of a pattern and of its aliases. */
  gather(id: string): KnowledgeRecord[] {
    const ids = [id, ...(this.retractionsAndMerges.aliasesOf.get(id) ?? [])];
    return ids.flatMap((each) => this.recordsOf(each).entries).sort(byTime);
  }

  find(id: string, scope: Scope): Pattern | undefined {
    const canonical = this.retractionsAndMerges.aliases.get(id) ?? id;
    return foldPattern(canonical, this.gather(canonical), this.retractionsAndMerges, scope);
  }

  /** Every id that a record names, those of retracted and merged patterns too. */
  patternIds(): string[] {
    return this.#drawers.keys().filter((key) => !key.startsWith("/"));
  }

  *allRecords(): Generator<Drawer<KnowledgeRecord>> {
    for (const id of this.patternIds()) yield this.recordsOf(id);
  }

  /** Day by day, from the day of `since` on. */
  *usage(since = ""): Generator<Drawer<UsageFile>> {
    for (const key of this.#drawers
      .keys()
      .filter((name) => name.startsWith(USAGE))
      .sort())
      if (key >= USAGE + dayOf(since)) yield this.#drawers.get(key);
  }

  /** False if that changed nothing. */
  add(entry: Entry, isLocal: boolean): boolean {
    const key = isRecord(entry) ? entry.patternId : entry.type === "usage" ? USAGE + dayOf(entry.at) : LEDGER;
    const { isNew, localChange } = this.#drawers.add(key, entry, isLocal);
    if (isRecord(entry)) this.statistics.totals.local += localChange;
    if (!isNew) return localChange !== 0;
    this.added++;
    countEntry(this.statistics, entry);
    if (!isRecord(entry)) return true;
    this.#unsettled.add(key);
    if (!isSighting(entry) && entry.type !== "revise") {
      this.#drawers.add(RETRACTIONS_AND_MERGES, entry, isLocal);
      this.#retractionsAndMerges = undefined;
    }
    return true;
  }

  /** Brings cards and indexes up to date, pausing after each pattern with how many are left. */
  *settle(): Generator<number> {
    if (this.#unsettled.size === 0) return;
    const ids = mergeFamily(this.#unsettled, this.retractionsAndMerges);
    this.#unsettled.clear();
    for (const id of ids) {
      this.#refold(id);

      ids.delete(id);
      yield ids.size;
    }
  }

  save(put: (drawer: Buffer) => Span): SavedCatalog {
    const { words, errors, files } = this.index.save();
    return {
      drawers: this.#drawers.save(put),
      cards: JSON.stringify(this.cards),
      statistics: this.statistics,
      index: { words: put(serialize(words)), errors: put(serialize(errors)), files: put(serialize(files)) },
    };
  }

  #refold(id: string): void {
    const records = this.retractionsAndMerges.aliases.has(id) ? [] : this.gather(id);
    const isScoped = records.some((record) => transferSetBy(record) === "project-only");
    const projects = distinct(records.flatMap(projectsOf));
    const readers: Pick<Card, "scope" | "projectsWithCards">[] = isScoped
      ? [
          { scope: "all" },
          { scope: "portable", projectsWithCards: projects },
          ...projects.map((project) => ({ scope: { project }, projectsWithCards: projects })),
        ]
      : [{}];

    const documents = this.#documentsOf(id);
    while (documents.length < readers.length) documents.push(this.cards.push(undefined) - 1);
    documents.forEach((document, index) => {
      const reader = readers[index];
      const pattern = reader && foldPattern(id, records, this.retractionsAndMerges, reader.scope ?? "all");
      this.cards[document] = pattern && {
        ...cardOf(pattern),
        ...reader,
        ...(pattern.id !== id && { filedUnder: id }),
      };
      this.index.set(document, pattern);
      if (pattern) this.#commands?.add(document, pattern.commands);
    });
  }

  #documentsOf(id: string): number[] {
    if (!this.#documents) {
      this.#documents = new Map();
      for (const [document, card] of this.cards.entries())
        if (card) this.#documentsOf(card.filedUnder ?? card.id).push(document);
    }
    const documents = this.#documents.get(id) ?? [];
    this.#documents.set(id, documents);
    return documents;
  }
}

function cardOf(pattern: Pattern): Card {
  const { title, shown, counted, loadedBy, commands } = pattern;
  const stacks = stacksOfLesson(pattern);
  const cites = idsCitedBy(pattern);
  const [rival] = rivalsOf(pattern);
  return {
    ...summaryOf(pattern),
    title,
    shown,
    gist: gistKeyOf(pattern),
    isLong: isLong(pattern),
    writers: new Set(counted.map(({ writer }) => writer)).size,
    ...(stacks.length > 0 && { stacks }),
    ...(cites.length > 0 && { cites }),
    ...(loadedBy.length > 0 && { loadedBy }),
    ...(pattern.advises && commands.length > 0 && { commands }),
    ...(pattern.expires && { expires: pattern.expires }),
    ...((pattern.conflicts.length > 0 || rival !== undefined) && { isDisputed: true }),
    ...(rival && { rivalId: rival.id }),
    ...(pattern.transfer !== "universal" &&
      pattern.sightings.every(({ host }) => host === "import") && { isOnlyImported: true }),
    ...(filesAbout(pattern).length > 0 && { hasFiles: true }),
  };
}

export function isVisible({ scope, projectsWithCards }: Card, reader: Scope): boolean {
  if (scope === undefined) return true;
  if (scope === "all" || reader === "all") return scope === reader;
  const own = projectsIn(reader).find((id) => projectsWithCards?.includes(id));
  return scope === "portable" ? own === undefined : scope.project === own;
}
