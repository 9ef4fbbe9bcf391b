import { distinct } from "../model/collections.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type PackedPostings, Postings } from "./postings.ts";
import type { Audience, Match } from "./search.ts";
import { type OutputLine, signatureOf, stableLines } from "./signature.ts";

/** The share of a known error's terms that the output must repeat, line against line. */
const MATCH_SHARE = 0.75;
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
  readonly #frequencyOf: (term: string) => number;

  constructor(frequencyOf: (term: string) => number, load: () => Signatures, anchors?: PackedPostings) {
    this.#frequencyOf = frequencyOf;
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

    let best: (Match & { merit: number }) | undefined;
    for (const number of candidates) {
      const known = (this.#signatures[number] ?? "").split("\n").map((line) => line.split(" "));
      const size = sum(known, (line) => line.length);
      if (sum(known, (line) => overlap(line, present)) < size * MATCH_SHARE) continue;
      const matched = sum(known, (line) => bestOverlap(line, lines));
      const score = matched / size;
      // Of two that fit, the one that explains more of the output is the more specific.
      const merit = matched * score ** 2;
      if (score < MATCH_SHARE || merit < (best?.merit ?? 0)) continue;
      for (const document of this.#holdersOf(number)) {
        const isBetter = !best || merit > best.merit || audience.compare(document, best.document) < 0;
        if (isBetter && audience.sees(document)) best = { document, score, merit };
      }
    }
    return best;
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
      .map((term) => ({ term, frequency: this.#frequencyOf(term) }))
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
  return lines.reduce((best, line) => Math.max(best, overlap(known, line.terms)), 0);
}

function overlap(known: readonly string[], terms: ReadonlySet<string>): number {
  return sum(known, (term) => Number(terms.has(term)));
}

function sum<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
