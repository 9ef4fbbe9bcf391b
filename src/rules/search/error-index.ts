import { groupBy } from "../../model/collections.ts";
import type { Pattern } from "../wiki/fold.ts";
import { AnchorFilter } from "./failures/anchors.ts";
import type { Passage } from "./failures/compare.ts";
import { fitsOf, resemblancesOf } from "./failures/compare.ts";
import type { ErrorsOfPattern, KnownError } from "./failures/known-errors.ts";
import { knownError, knownErrorsOf } from "./failures/known-errors.ts";
import { Output } from "./failures/output.ts";
import type { Reach } from "./failures/reach.ts";
import { signatureOf } from "./failures/signature.ts";
import type { PackedPostings } from "./postings.ts";
import { Postings } from "./postings.ts";
import type { Audience, Match } from "./search.ts";

/** Only the errors with the largest share of their anchors in an output are compared with it. */
const FINALISTS = 48;
const LEAST_ANCHOR_SHARE = 0.14;
const PARSED_KEPT = 5000;

interface FiledError {
  document: number;
  text: string;
  reach: Reach;
  anchorCount: number;
}

/** A gap is an error that has gone. */
type FiledErrors = (FiledError | null)[];

export interface SavedErrors {
  anchors: PackedPostings;
  /** As JSON, which loads faster than the objects would. */
  filed: string;
}

export interface Recognised extends Match {
  /** The line of the output that gave it away. */
  line: string;
}

interface Placed extends Passage {
  document: number;
}

/** Recognises a failure that was recorded before, and stays silent about any other. */
export class ErrorIndex {
  #anchors = new Postings();
  readonly #load: () => SavedErrors | undefined;
  #filed: FiledErrors | undefined;
  #ofDocument: Map<number, number[]> | undefined;
  #filter: AnchorFilter | undefined;
  readonly #parsed = new Map<FiledError, KnownError>();
  /** Most commands never recall, so errors are filed only when one does. */
  readonly #unfiled = new Map<number, ErrorsOfPattern | undefined>();

  constructor(load: () => SavedErrors | undefined) {
    this.#load = load;
  }

  set(document: number, pattern: (ErrorsOfPattern & Pick<Pattern, "advises">) | undefined): void {
    if (!pattern?.advises) {
      this.#unfiled.set(document, undefined);
      return;
    }
    const { id, title, rootCause, general, when, errors } = pattern;
    this.#unfiled.set(document, { id, title, rootCause, general, when, errors });
  }

  /** Every known failure that an output shows, best first. */
  recall(text: string, audience: Audience): Recognised[] {
    const { output, finalists } = this.#read(text, audience);
    return bestOfEach(winnersAmong(this.#fits(output, finalists, audience)));
  }

  /** The known failures that fit a line less well than another does, and those that unexplained lines resemble. */
  resembling(text: string, audience: Audience): Recognised[] {
    const { output, finalists } = this.#read(text, audience);
    const fits = this.#fits(output, finalists, audience);
    const sure = winnersAmong(fits);
    const explained = new Set(sure.flatMap(({ matches }) => matches.map(({ spot }) => spot.start)));
    const alike = finalists
      .flatMap((error) =>
        resemblancesOf(this.#parse(error), output).map((passage) => ({ ...passage, ...error })),
      )
      .filter(({ main }) => !explained.has(main.spot.start))
      .sort((a, b) => meritOf(b) - meritOf(a) || audience.compare(a.document, b.document));
    const recalled = new Set(sure.map(({ document }) => document));
    return bestOfEach([...fits, ...alike].filter(({ document }) => !recalled.has(document)));
  }

  pack(): SavedErrors {
    const filed = JSON.stringify(this.#catchUp());
    return { anchors: this.#anchors.pack(), filed };
  }

  #read(text: string, audience: Audience): { output: Output; finalists: FiledError[] } {
    const filed = this.#catchUp();
    const output = new Output(text, this.#anchorFilter());
    return { output, finalists: this.#finalists(filed, output, audience) };
  }

  /** Best first. */
  #fits(output: Output, finalists: readonly FiledError[], audience: Audience): Placed[] {
    const fits = finalists.flatMap((error) =>
      fitsOf(this.#parse(error), output).map((fit) => ({ ...fit, ...error })),
    );
    return fits.sort(
      (a, b) =>
        Number(b.isVerbatim) - Number(a.isVerbatim) ||
        meritOf(b) - meritOf(a) ||
        b.reach.subjects.length - a.reach.subjects.length ||
        audience.compare(a.document, b.document),
    );
  }

  #finalists(filed: FiledErrors, output: Output, audience: Audience): FiledError[] {
    const hits = new Uint16Array(filed.length);
    const met: number[] = [];
    for (const anchor of output.anchors.keys()) {
      this.#anchors.of(anchor).each((number) => {
        if (hits[number] === 0) met.push(number);
        hits[number] = (hits[number] ?? 0) + 1;
      });
    }
    const likely: { error: FiledError; share: number }[] = [];
    for (const number of met) {
      const error = filed[number];
      const share = error ? (hits[number] ?? 0) / error.anchorCount : 0;
      if (error && share >= LEAST_ANCHOR_SHARE && audience.sees(error.document))
        likely.push({ error, share });
    }
    // An error with no subject fits under any name, so among equals it is the likelier.
    return likely
      .sort((a, b) => b.share - a.share || a.error.reach.subjects.length - b.error.reach.subjects.length)
      .slice(0, FINALISTS)
      .map(({ error }) => error);
  }

  #parse(error: FiledError): KnownError {
    const known = this.#parsed.get(error) ?? knownError(signatureOf(error.text), error.reach);
    if (this.#parsed.size >= PARSED_KEPT) this.#parsed.clear();
    this.#parsed.set(error, known);
    return known;
  }

  #anchorFilter(): AnchorFilter {
    if (this.#filter) return this.#filter;
    this.#filter = new AnchorFilter();
    for (const anchor of this.#anchors.keys()) this.#filter.add(anchor);
    return this.#filter;
  }

  #catchUp(): FiledErrors {
    this.#filed ??= this.#open();
    for (const [document, pattern] of this.#unfiled) this.#refile(this.#filed, document, pattern);
    this.#unfiled.clear();
    return this.#filed;
  }

  #open(): FiledErrors {
    const saved = this.#load();
    this.#anchors = new Postings(saved?.anchors);
    return saved ? JSON.parse(saved.filed) : [];
  }

  #refile(filed: FiledErrors, document: number, pattern: ErrorsOfPattern | undefined): void {
    this.#ofDocument ??= numbersByDocument(filed);
    const free = this.#ofDocument.get(document) ?? [];
    const numbers: number[] = [];
    for (const { signature, reach } of pattern ? knownErrorsOf(pattern) : []) {
      const known = knownError(signature, reach);
      const number = free.pop() ?? filed.length;
      const anchors = new Set([...known.anchors.values()].flat());
      filed[number] = {
        document,
        text: known.lines.map(({ text }) => text).join("\n"),
        reach,
        anchorCount: anchors.size,
      };
      this.#anchors.set(number, new Map([...anchors].map((anchor) => [anchor, 1])));
      for (const anchor of anchors) this.#filter?.add(anchor);
      numbers.push(number);
    }
    for (const number of free) filed[number] = null;
    this.#ofDocument.set(document, numbers);
    if (this.#anchors.isCrowded) this.#anchors.pack();
  }
}

/** Of two errors that fit, the one that explains more of the output is the more specific. */
function meritOf({ weight, share }: Placed): number {
  return weight * share ** 2;
}

/** Each line of an output is one failure, so it goes to the pattern that fits it best, and to no other. */
function winnersAmong(bestFirst: readonly Placed[]): Placed[] {
  const owners = new Map<number, number>();
  const winners: Placed[] = [];
  for (const fit of bestFirst) {
    const owner = owners.get(fit.main.spot.start) ?? fit.document;
    if (owner !== fit.document) continue;
    for (const { spot } of fit.matches) if (!owners.has(spot.start)) owners.set(spot.start, owner);
    winners.push(fit);
  }
  return winners;
}

function bestOfEach(bestFirst: readonly Placed[]): Recognised[] {
  return [...groupBy(bestFirst, ({ document }) => document).values()].map(([{ document, share, main }]) => ({
    document,
    score: share,
    line: main.seen.text.trim(),
  }));
}

function numbersByDocument(filed: FiledErrors): Map<number, number[]> {
  return groupBy(filed.keys(), (number) => filed[number]?.document ?? -1);
}
