import { groupBy } from "../../model/collections.ts";
import type { Pattern } from "../wiki/fold.ts";
import { AnchorFilter, anchorsOf } from "./failures/anchors.ts";
import type { Fit, KnownError } from "./failures/compare.ts";
import { fitOf, Output } from "./failures/compare.ts";
import type { Signature } from "./failures/signature.ts";
import { keyOf, signatureOf } from "./failures/signature.ts";
import { subjectsOf } from "./failures/subjects.ts";
import type { PackedPostings } from "./postings.ts";
import { Postings } from "./postings.ts";
import type { Audience, Match } from "./search.ts";

/** A pattern is known by its first error and its latest others, each with another message. */
const ERRORS_PER_PATTERN = 48;
/** Only the errors with the largest share of their anchors in an output are compared with it. */
const FINALISTS = 48;
const LEAST_ANCHOR_SHARE = 0.15;
const PARSED_KEPT = 5000;

interface FiledError {
  document: number;
  text: string;
  subjects: string[];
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

  set(document: number, pattern: Pattern | undefined): void {
    if (!pattern?.advises) {
      this.#unfiled.set(document, undefined);
      return;
    }
    const { id, title, rootCause, general, when, errors } = pattern;
    this.#unfiled.set(document, { id, title, rootCause, general, when, errors });
  }

  recall(text: string, audience: Audience): Recognised | undefined {
    const filed = this.#catchUp();
    const output = new Output(text, this.#anchorFilter());
    const fits = this.#finalists(filed, output, audience).flatMap((error) => {
      const known = this.#parse(error);
      const fit = fitOf(known, output);
      return fit ? [{ ...fit, document: error.document, subjects: known.subjects.length }] : [];
    });
    // Of two that fit, the one that explains more of the output is the more specific.
    const meritOf = ({ weight, share }: Fit): number => weight * share ** 2;
    const [best] = fits.sort(
      (a, b) =>
        Number(b.isVerbatim) - Number(a.isVerbatim) ||
        meritOf(b) - meritOf(a) ||
        b.subjects - a.subjects ||
        audience.compare(a.document, b.document),
    );
    return best && { document: best.document, score: best.share, line: best.line };
  }

  pack(): SavedErrors {
    const filed = JSON.stringify(this.#catchUp());
    return { anchors: this.#anchors.pack(), filed };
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
      .sort((a, b) => b.share - a.share || a.error.subjects.length - b.error.subjects.length)
      .slice(0, FINALISTS)
      .map(({ error }) => error);
  }

  #parse(error: FiledError): KnownError {
    const known = this.#parsed.get(error) ?? knownError(signatureOf(error.text), error.subjects);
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
    for (const known of pattern ? unlikeErrorsOf(pattern) : []) {
      const number = free.pop() ?? filed.length;
      const anchors = new Set([...known.anchors.values()].flat());
      filed[number] = {
        document,
        text: known.lines.map(({ text }) => text).join("\n"),
        subjects: known.subjects,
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

type ErrorsOfPattern = Pick<Pattern, "id" | "title" | "rootCause" | "general" | "when" | "errors">;

function knownError(signature: Signature, subjects: string[]): KnownError {
  return {
    ...signature,
    subjects,
    anchors: new Map(signature.lines.map((line) => [line, anchorsOf(line, subjects)])),
  };
}

function unlikeErrorsOf(pattern: ErrorsOfPattern): KnownError[] {
  const { errors } = pattern;
  const unlike = new Map<string, KnownError>();
  const firstAndLatest = [...errors.slice(0, 1), ...errors.slice(1).reverse()];
  for (const [error] of groupBy(firstAndLatest, (text) =>
    text.replace(/\d{4,}|(?<=[:(,.])\d+/g, ""),
  ).values()) {
    const signature = signatureOf(error);
    const subjects = subjectsOf(signature, pattern);
    const key = [keyOf(signature), ...subjects].join("\n");
    if (!unlike.has(key)) unlike.set(key, knownError(signature, subjects));
    if (unlike.size === ERRORS_PER_PATTERN) break;
  }
  return [...unlike.values()];
}

function numbersByDocument(filed: FiledErrors): Map<number, number[]> {
  return groupBy(filed.keys(), (number) => filed[number]?.document ?? -1);
}
