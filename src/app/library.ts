import type { Contents } from "../model/entries.ts";
import { WikiSkillError } from "../model/errors.ts";
import { ErrorIndex } from "../recall/recall.ts";
import { SearchIndex } from "../recall/search.ts";
import { findPattern, foldWiki, type Pattern, type Scope, type Wiki } from "../wiki/fold.ts";

/** The wiki as one reader sees it, with indexes that are built when first needed. */
export class Library {
  readonly wiki: Wiki;
  #search: SearchIndex | undefined;
  #errors: ErrorIndex | undefined;

  constructor(records: Contents["records"], scope: Scope) {
    this.wiki = foldWiki(records, scope);
  }

  get patterns(): Pattern[] {
    return [...this.wiki.patterns.values()];
  }

  get search(): SearchIndex {
    this.#search ??= new SearchIndex(this.patterns);
    return this.#search;
  }

  get errors(): ErrorIndex {
    this.#errors ??= new ErrorIndex(this.patterns);
    return this.#errors;
  }

  require(id: string): Pattern {
    const pattern = findPattern(this.wiki, id);
    if (pattern) return pattern;
    if (this.wiki.retracted.has(this.wiki.aliases.get(id) ?? id)) {
      throw new WikiSkillError(
        "not-found",
        `The pattern ${id} was retracted. \`wikiskill curate restore ${id}\` brings it back.`,
      );
    }
    const near = this.search.search(id, 3).map((hit) => hit.pattern.id);
    throw new WikiSkillError(
      "not-found",
      `There is no pattern ${id}.${near.length > 0 ? ` Similar: ${near.join(", ")}.` : ""}`,
    );
  }
}
