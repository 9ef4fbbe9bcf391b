import { WikiSkillError } from "../../model/errors.ts";
import { ofType } from "../../model/ledger.ts";
import type { KnowledgeRecord } from "../../model/records.ts";
import { type Correction, isSighting } from "../../model/records.ts";
import { compareText } from "../../model/text.ts";
import type { Audience, Match } from "../../rules/search/search.ts";
import { byEvidence, type Hit, type Lookup, type Pattern } from "../../rules/wiki/fold.ts";
import type { Scope } from "../../rules/wiki/visibility.ts";
import { visibleIn } from "../../rules/wiki/visibility.ts";
import { type Card, type Catalog, isVisible } from "./catalog.ts";

/** The wiki as one reader sees it. */
export class Library implements Lookup {
  readonly catalog: Catalog;
  readonly #scope: Scope;
  readonly #audience: Audience;
  #ranked: Card[] | undefined;

  constructor(catalog: Catalog, scope: Scope) {
    const { cards } = catalog;
    this.catalog = catalog;
    this.#scope = scope;
    this.#audience = {
      sees: (document) => cards[document] !== undefined && isVisible(cards[document], scope),
      compare: (a, b) =>
        (cards[b]?.evidence ?? 0) - (cards[a]?.evidence ?? 0) ||
        compareText(cards[a]?.id ?? "", cards[b]?.id ?? ""),
    };
  }

  /** In no particular order. */
  get cards(): Card[] {
    return this.catalog.cards.filter(
      (card): card is Card => card !== undefined && isVisible(card, this.#scope),
    );
  }

  get ranked(): readonly Card[] {
    this.#ranked ??= this.cards.sort(byEvidence);
    return this.#ranked;
  }

  canonical(id: string): string {
    return this.catalog.rulings.aliases.get(id) ?? id;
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
    const { retracted } = this.catalog.rulings;
    return !this.find(id) && this.#visibleRecords(id).some((record) => retracted.has(record.id));
  }

  correctionsOf(id: string): Correction[] {
    return this.#visibleRecords(id).filter((record): record is Correction => !isSighting(record));
  }

  /** Whether the team knows a pattern id. Naming any other id on the shared branch would leak it. */
  isShared(id: string): boolean {
    const { entries, localIds } = this.catalog.recordsOf(id);
    return entries.length > localIds.length;
  }

  search(query: string, limit: number): Hit[] {
    return this.catalog.index
      .search(query, limit, this.#audience)
      .flatMap((match) => this.#hitOf(match) ?? []);
  }

  /** The best matches among the wanted cards, with no pattern folded. */
  searchCards(query: string, limit: number, isWanted: (card: Card) => boolean): Card[] {
    const { cards, index } = this.catalog;
    const sees = (document: number): boolean =>
      this.#audience.sees(document) && cards[document] !== undefined && isWanted(cards[document]);
    return index
      .search(query, limit, { ...this.#audience, sees })
      .flatMap(({ document }) => cards[document] ?? []);
  }

  recall(output: string): Hit | undefined {
    const match = this.catalog.index.recall(output, this.#audience);
    return match && this.#hitOf(match);
  }

  #visibleRecords(id: string): readonly KnowledgeRecord[] {
    const records = this.catalog.gather(this.canonical(id));
    return visibleIn(this.#scope, records, ofType(records, "revise"));
  }

  #hitOf({ document, score }: Match): Hit | undefined {
    const pattern = this.find(this.catalog.cards[document]?.id ?? "");
    return pattern && { pattern, score };
  }
}
