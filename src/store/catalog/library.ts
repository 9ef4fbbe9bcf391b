import { distinct, groupBy } from "../../model/collections.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { patternId } from "../../model/fields.ts";
import { ofType } from "../../model/ledger.ts";
import type { Neighbours } from "../../model/meaning.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { type Correction, isSighting } from "../../model/records.ts";
import { compareText, oneLine } from "../../model/text.ts";
import { ERROR_WORDS_SCORE } from "../../model/thresholds.ts";
import { type Citer, withCitations } from "../../rules/search/citations.ts";
import type { Recognised } from "../../rules/search/error-index.ts";
import { wordsOfFailure } from "../../rules/search/failures/lines.ts";
import { missingIn } from "../../rules/search/failures/missing.ts";
import { hasWhole } from "../../rules/search/failures/vocabulary.ts";
import { filesAbout } from "../../rules/search/file-index.ts";
import { covers } from "../../rules/search/files.ts";
import { fusedPointers, meansSmallTalk, type Nearness, nearnessOf } from "../../rules/search/fusion.ts";
import type { UserRequest } from "../../rules/search/request.ts";
import { likelyAmong, MOST_POINTERS } from "../../rules/search/request.ts";
import type { Audience, Match, Resemblance } from "../../rules/search/search.ts";
import { byEvidence, type Hit, type Lookup, type Pattern } from "../../rules/wiki/fold.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import { projectsIn, visibleIn } from "../../rules/wiki/visibility.ts";
import { type Card, type Catalog, isVisible } from "./catalog.ts";

const WORDS_QUOTED = 6;
const QUOTED_CHARS = 200;
const EXPLAINED_CHARS = 1500;
/** A lesson with no more files than this is about each of them. */
const FEW_FILES = 3;
const MOST_RESEMBLING = 3;

/** The wiki as one reader sees it. */
export class Library implements Lookup {
  readonly catalog: Catalog;
  readonly #scope: Scope;
  readonly #audience: Audience;
  #ranked: Card[] | undefined;

  /** `isOffered` narrows what is searched and listed. Any pattern can still be found by its id. */
  constructor(catalog: Catalog, scope: Scope, isOffered: (card: Card) => boolean = () => true) {
    const { cards } = catalog;
    this.catalog = catalog;
    this.#scope = scope;
    this.#audience = {
      sees: (document) =>
        cards[document] !== undefined && isVisible(cards[document], scope) && isOffered(cards[document]),
      compare: (a, b) =>
        (cards[b]?.evidence ?? 0) - (cards[a]?.evidence ?? 0) ||
        compareText(cards[a]?.id ?? "", cards[b]?.id ?? ""),
    };
  }

  /** In no particular order. */
  get cards(): Card[] {
    return this.catalog.cards.filter(
      (card, document): card is Card => card !== undefined && this.#audience.sees(document),
    );
  }

  narrowedTo(isOffered: (card: Card) => boolean): Library {
    return new Library(this.catalog, this.#scope, isOffered);
  }

  get ranked(): readonly Card[] {
    this.#ranked ??= this.cards.sort(byEvidence);
    return this.#ranked;
  }

  canonical(id: string): string {
    return this.catalog.retractionsAndMerges.aliases.get(id) ?? id;
  }

  find(id: string): Pattern | undefined {
    return this.catalog.find(id, this.#scope);
  }

  require(id: string): Pattern {
    const pattern = this.find(id);
    if (pattern) return pattern;
    if (this.isRetracted(id)) {
      throw new WikiSkillError(
        "not-found",
        `The pattern ${id} was retracted. \`wikiskill curate restore ${id} --reason WHY\` brings it back.`,
      );
    }
    const near = this.search(id, 3).map((hit) => hit.pattern.id);
    throw new WikiSkillError(
      "not-found",
      `There is no pattern ${id}.${near.length > 0 ? ` Similar: ${near.join(", ")}.` : ""}`,
    );
  }

  isRetracted(id: string): boolean {
    const { retracted } = this.catalog.retractionsAndMerges;
    return !this.find(id) && this.visibleRecords(id).some((record) => retracted.has(record.id));
  }

  retractedIds(): string[] {
    const named = distinct(this.catalog.retractions.map(({ patternId }) => this.canonical(patternId)));
    return named.filter((id) => this.isRetracted(id));
  }

  correctionsOf(id: string): Correction[] {
    return this.visibleRecords(id).filter((record): record is Correction => !isSighting(record));
  }

  /** Whether the team knows a pattern id. Naming any other id on the shared branch would leak it. */
  isShared(id: string): boolean {
    const { entries, localIds } = this.catalog.recordsOf(id);
    return entries.length > localIds.length;
  }

  /** A pattern whose id is the query comes first. */
  search(query: string, limit: number, neighbours?: Neighbours): Hit[] {
    const hits = this.catalog.index
      .search(query, limit, this.#audience, this.#nearness(neighbours, this.#audience))
      .flatMap((match) => this.#hitOf(match, () => this.#whyWords(query, match)) ?? []);
    const id = patternId.safeParse(query).data;
    const named = id === undefined ? undefined : this.find(id);
    if (!named) return hits;
    return [
      { pattern: named, score: 1, why: () => "its id" },
      ...hits.filter(({ pattern }) => pattern.id !== named.id),
    ].slice(0, limit);
  }

  /** How well a request's words fit each lesson, with what citations add. Undefined for small talk. */
  resemblancesTo(request: UserRequest): Resemblance[] | undefined {
    const resemblances = this.catalog.index.resemblingRequest(request, this.#audience);
    const citerOf = (document: number): Citer => {
      const { id = "", cites = [] } = this.catalog.cards[document] ?? {};
      return { id, cites: cites.map((cited) => this.canonical(cited)) };
    };
    return resemblances && withCitations(resemblances, citerOf);
  }

  /** The lessons that a request, or the files that go with it, are likely about. */
  pointersFor(request: UserRequest, resemblances = this.resemblancesTo(request)): Hit[] {
    const byWords = this.#likelyAmong(resemblances, request).flatMap(
      (match) =>
        this.#hitOf(match, () => this.#whyWords([request.text, ...request.files].join("\n"), match)) ?? [],
    );
    const byFile = [...request.files, ...(request.formerFiles ?? [])].map((path) => this.#aboutFile(path));
    // Each file has its closest lesson before any has a second.
    const byFiles = Array.from({ length: MOST_POINTERS }, (_, place) =>
      byFile.flatMap((hits) => hits[place] ?? []),
    ).flat();
    // A short lesson about the very file keeps a place, however many resemble the words. A long note only mentions it.
    const merged = [
      ...byWords.slice(0, MOST_POINTERS - 1),
      ...byFiles.filter(({ pattern, score }) => score === 1 && pattern.details.length === 0),
      ...byWords,
      ...byFiles,
    ];
    return [...groupBy(merged, ({ pattern }) => pattern.id).values()]
      .map(([first]) => first)
      .slice(0, MOST_POINTERS);
  }

  /** The best matches among the wanted cards, with no pattern folded. */
  searchCards(
    query: string,
    limit: number,
    isWanted: (card: Card) => boolean,
    neighbours?: Neighbours,
  ): Map<Card, Match> {
    const { cards, index } = this.catalog;
    const sees = (document: number): boolean =>
      this.#audience.sees(document) && cards[document] !== undefined && isWanted(cards[document]);
    const audience = { ...this.#audience, sees };
    const found = new Map<Card, Match>();
    for (const match of index.search(query, limit, audience, this.#nearness(neighbours, audience))) {
      const card = cards[match.document];
      if (card) found.set(card, match);
    }
    return found;
  }

  /** The words of a query that a card's pattern has, the most telling first. */
  wordsMatching(query: string, card: Card): string[] {
    return this.catalog.index
      .sharedWords(query.slice(0, EXPLAINED_CHARS), this.catalog.cards.indexOf(card))
      .slice(0, WORDS_QUOTED);
  }

  /** The patterns with an entry in `commands` that names this program and fits, best evidenced first. */
  aboutCommand(program: string, fits: (start: string) => boolean): Pattern[] {
    const { cards, commands } = this.catalog;
    return commands
      .candidatesFor(program)
      .filter((document) => this.#audience.sees(document) && cards[document]?.commands?.some(fits))
      .sort(this.#audience.compare)
      .slice(0, MOST_POINTERS)
      .flatMap((document) => this.find(cards[document]?.id ?? "") ?? []);
  }

  /** Every known failure that an output shows, best first. */
  recallAll(output: string): Hit[] {
    return this.#hitsOnLines(this.catalog.index.recall(output, this.#audience));
  }

  recall(output: string): Hit | undefined {
    return this.recallAll(output)[0];
  }

  /** The lessons that a failure is likely about, though `recallAll` cannot be sure of them. */
  resembling(output: string): Hit[] {
    const recalled = this.recallAll(output);
    const alike = this.#hitsOnLines(this.catalog.index.resembling(output, this.#audience));
    if (recalled.length > 0 || alike.length > 0) return alike.slice(0, MOST_RESEMBLING);
    // An error in a wording that nobody has recorded may still use its lesson's words.
    const text = wordsOfFailure(output);
    const [best] = likelyAmong(
      this.catalog.index.resemblingRequest({ text, files: [] }, this.#audience) ?? [],
    );
    const hit =
      best && best.score >= ERROR_WORDS_SCORE && this.#hitOf(best, () => this.#whyWords(text, best));
    return hit ? [hit] : this.#aboutMissing(missingIn(text));
  }

  #likelyAmong(resemblances: Resemblance[] | undefined, { text, neighbours }: UserRequest): Match[] {
    if (!resemblances) return [];
    if (neighbours && meansSmallTalk(neighbours)) return likelyAmong(resemblances);
    const nearness = this.#nearness(neighbours, this.#audience);
    return nearness ? fusedPointers(text, resemblances, nearness) : likelyAmong(resemblances);
  }

  /** One shared word is mostly chance, but not the name of what is missing, in a lesson's title. */
  #aboutMissing(name: string | undefined): Hit[] {
    if (name === undefined) return [];
    return this.search(name, 1).filter(({ pattern }) =>
      hasWhole(pattern.title.toLowerCase(), name.toLowerCase()),
    );
  }

  #hitsOnLines(matches: readonly Recognised[]): Hit[] {
    return matches.flatMap(
      (match) => this.#hitOf(match, () => `the line: ${oneLine(match.line).slice(0, QUOTED_CHARS)}`) ?? [],
    );
  }

  #aboutFile(path: string): Hit[] {
    const hits: Hit[] = [];
    const own = projectsIn(this.#scope);
    for (const document of this.catalog.index.candidatesForFile(path, this.#audience)) {
      const card = this.catalog.cards[document];
      const pattern = card && this.find(card.id);
      if (!pattern) continue;
      // A path means something only in its own project, but `*.tf` means the same in any.
      const isOwn = this.#scope === "all" || card.projects.some((project) => own.includes(project));
      const entries = isOwn
        ? filesAbout(pattern)
        : pattern.files.filter((entry) => /^\*\*\/[^*]|^(\*\*\/)?\*\.[^/]+$/.test(entry));
      const entry = entries.find((each) => covers(each, path));
      if (entry === undefined) continue;
      hits.push({
        pattern,
        score: Math.min(1, FEW_FILES / entries.length),
        why: () => `the file: ${oneLine(entry)}`,
      });
      if (hits.length === MOST_POINTERS) break;
    }
    return hits;
  }

  #nearness(neighbours: Neighbours | undefined, { sees }: Audience): Nearness | undefined {
    return neighbours && nearnessOf(neighbours, this.catalog.cards, sees);
  }

  #whyWords(query: string, { document, isNear }: Match): string {
    const words = this.catalog.index
      .sharedWords(query.slice(0, EXPLAINED_CHARS), document)
      .slice(0, WORDS_QUOTED);
    if (words.length === 0) return isNear ? "its meaning" : "parts of its words";
    return `${isNear ? "its meaning, and " : ""}the words: ${words.join(", ")}`;
  }

  visibleRecords(id: string): readonly KnowledgeRecord[] {
    const records = this.catalog.gather(this.canonical(id));
    return visibleIn(this.#scope, records, ofType(records, "revise"));
  }

  #hitOf({ document, score }: Match, why: () => string): Hit | undefined {
    const card = this.catalog.cards[document];
    const pattern = card && this.find(card.id);
    if (!pattern) return undefined;
    // A reader may see more of a pattern with project-only lessons than any one card does.
    const rivals = card.scope ? undefined : pattern.unjudged.filter(({ id }) => id === card.rivalId);
    return { pattern, score, why, rivals };
  }
}
