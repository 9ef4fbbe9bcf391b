import { distinct } from "../../model/collections.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type PackedPostings, Postings } from "./postings.ts";
import type { Audience, Match, SearchIndex } from "./search.ts";
import { maskedTermsOf, type OutputLine, signatureOf, stableLines } from "./signature.ts";
import { MATCH_SHARE } from "./thresholds.ts";

const ERRORS_PER_PATTERN = 8;

/** The bulk of the index. It is read only when a failure is to be recalled. */
export interface Signatures {
  texts: string[];
  /** The signatures of each document, by number. */
  ofDocument: number[][];
}

/** Recognises a failure that was recorded before, and stays silent about any other. */
export class ErrorIndex {
  /** Each signature is filed under so many of its rarest terms that no match can lack them all. */
  readonly #anchors: Postings;
  readonly #load: () => Signatures;
  #signatures: string[] = [];
  #ofDocument: number[][] = [];
  #isLoaded = false;
  #numbers: Map<string, number> | undefined;
  #holders: number[][] | undefined;

  /** Error texts by document. Most commands never recall, so they are filed only when one does. */
  readonly #unfiled = new Map<number, string[]>();
  readonly #search: SearchIndex;

  constructor(search: SearchIndex, load: () => Signatures, anchors?: PackedPostings) {
    this.#search = search;
    this.#load = load;
    this.#anchors = new Postings(anchors);
  }

  set(document: number, pattern: Pattern | undefined): void {
    this.#unfiled.set(document, pattern?.complete ? pattern.errors.slice(0, ERRORS_PER_PATTERN) : []);
  }

  #catchUp(): void {
    if (!this.#isLoaded) ({ texts: this.#signatures, ofDocument: this.#ofDocument } = this.#load());
    this.#isLoaded = true;
    for (const [document, errors] of this.#unfiled) this.#refile(document, errors);
    this.#unfiled.clear();
  }

  #refile(document: number, errors: readonly string[]): void {
    const numbers = distinct(errors.map(signatureOf)).map((signature) => this.#file(signature));
    if (this.#holders) {
      for (const old of this.#ofDocument[document] ?? [])
        this.#holders[old] = this.#holders[old]?.filter((other) => other !== document) ?? [];
      for (const number of numbers) this.#holders[number] = [...(this.#holders[number] ?? []), document];
    }
    this.#ofDocument[document] = numbers;
  }

  recall(output: string, audience: Audience): Match | undefined {
    this.#catchUp();
    const lines = stableLines(output);
    const present = new Set(lines.flatMap((line) => [...line.terms]));
    const candidates = new Set<number>();
    for (const term of present) this.#anchors.of(term).each((number) => candidates.add(number));

    let best = { merit: 0, matches: [] as Match[] };
    for (const number of candidates) {
      const known = (this.#signatures[number] ?? "").split("\n").map((line) => line.split(" "));
      const size = sum(known, (line) => line.length);
      if (sum(known, (line) => overlap(line, present)) < size * MATCH_SHARE) continue;
      const matched = sum(known, (line) => bestOverlap(line, lines));
      const score = matched / size;
      // Of two that fit, the one that explains more of the output is the more specific.
      const merit = matched * score ** 2;
      if (score < MATCH_SHARE || merit < best.merit) continue;
      for (const document of this.#holdersOf(number).filter(audience.sees)) {
        if (merit > best.merit) best = { merit, matches: [] };
        best.matches.push({ document, score });
      }
    }
    return best.matches.length > 1 ? this.#byNames(best.matches, output, audience) : best.matches[0];
  }

  /** Two lessons about a missing module differ in nothing but its name. */
  #byNames(matches: readonly Match[], output: string, audience: Audience): Match | undefined {
    const names = maskedTermsOf(output).map((term) => this.#search.holdersOf(term));
    return matches
      .map((match) => ({ match, shared: sum(names, (name) => Math.sign(name.repeatsIn(match.document))) }))
      .sort((a, b) => b.shared - a.shared || audience.compare(a.match.document, b.match.document))[0]?.match;
  }

  pack(): Signatures & { anchors: PackedPostings } {
    this.#catchUp();
    return { anchors: this.#anchors.pack(), texts: this.#signatures, ofDocument: this.#ofDocument };
  }

  #file(signature: string): number {
    this.#numbers ??= new Map(this.#signatures.map((text, number) => [text, number]));
    const known = this.#numbers.get(signature);
    if (known !== undefined) return known;
    const number = this.#signatures.push(signature) - 1;
    const terms = signature
      .split(/\s/)
      .map((term) => ({ term, frequency: this.#search.holdersOf(term).size }))
      .sort((a, b) => a.frequency - b.frequency);
    const anchors = terms.slice(0, Math.floor(terms.length * (1 - MATCH_SHARE)) + 1);
    this.#anchors.set(number, new Map(anchors.map(({ term }) => [term, 1])));
    this.#numbers.set(signature, number);
    return number;
  }

  #holdersOf(signature: number): readonly number[] {
    if (!this.#holders) {
      const holders: number[][] = this.#signatures.map(() => []);
      for (const [document, numbers] of this.#ofDocument.entries())
        for (const number of numbers) holders[number]?.push(document);
      this.#holders = holders;
    }
    return this.#holders[signature] ?? [];
  }
}

function bestOverlap(known: readonly string[], lines: readonly OutputLine[]): number {
  return lines.reduce((best, { terms }) => {
    const shared = overlap(known, terms);
    // Another name swaps one term for one. A line that lacks a term and also says more is likely another message.
    const saysOtherwise = shared < known.length && terms.size > known.length;
    return Math.max(best, shared - Number(saysOtherwise));
  }, 0);
}

function overlap(known: readonly string[], terms: ReadonlySet<string>): number {
  return sum(known, (term) => Number(terms.has(term)));
}

function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
