import { compareText } from "../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import type { Hit } from "./search.ts";
import { type OutputLine, stableLines } from "./signature.ts";
import { termsOf } from "./terms.ts";

/** The share of a known error's terms that the output must repeat, line against line. */
const MATCH_SHARE = 0.75;
const ERRORS_PER_PATTERN = 8;
/** A failure is stated at the start or the end of a long output. */
const EDGE_CHARS = 32_000;

/** Words that any failure uses are no evidence of a match. An error text needs two others. */
const GENERIC = new Set(
  termsOf("error err fatal failed failure exit exited code status command line non zero"),
);

interface Signature {
  pattern: Pattern;
  lines: ReadonlySet<string>[];
  size: number;
}

/** Recognises a failure that was recorded before, and stays silent about any other. */
export class ErrorIndex {
  readonly #signatures: Signature[];

  constructor(patterns: readonly Pattern[]) {
    this.#signatures = patterns
      .filter((pattern) => pattern.complete)
      .flatMap((pattern) =>
        pattern.errors.slice(0, ERRORS_PER_PATTERN).flatMap((error) => signatureOf(pattern, error)),
      );
  }

  recall(output: string): Hit | undefined {
    const edges =
      output.length > 2 * EDGE_CHARS
        ? `${output.slice(0, EDGE_CHARS)}\n${output.slice(-EDGE_CHARS)}`
        : output;
    const lines = stableLines(edges);
    const present = new Set(lines.flatMap((line) => [...line.terms]));
    const matches = this.#signatures
      .filter((known) => sum(known.lines, (line) => overlap(line, present)) >= known.size * MATCH_SHARE)
      .map(({ pattern, size, lines: known }) => {
        const matched = sum(known, (line) => bestOverlap(line, lines));
        return { pattern, matched, score: matched / size };
      })
      .filter(({ score }) => score >= MATCH_SHARE);
    // Of two that fit, the one that explains more of the output is the more specific.
    const merit = ({ matched, score }: (typeof matches)[number]): number => matched * score ** 2;
    matches.sort(
      (a, b) =>
        merit(b) - merit(a) ||
        b.pattern.evidence - a.pattern.evidence ||
        compareText(a.pattern.id, b.pattern.id),
    );
    return matches[0];
  }
}

function signatureOf(pattern: Pattern, error: string): Signature[] {
  const all = stableLines(error);
  const lines = [all.filter((line) => line.complains), all]
    .map((chosen) => chosen.map(({ terms }) => new Set([...terms].filter((term) => !GENERIC.has(term)))))
    .find((telling) => new Set(telling.flatMap((terms) => [...terms])).size >= 2);
  return lines ? [{ pattern, lines, size: sum(lines, (line) => line.size) }] : [];
}

function bestOverlap(known: ReadonlySet<string>, lines: readonly OutputLine[]): number {
  return lines.reduce((best, line) => Math.max(best, overlap(known, line.terms)), 0);
}

function overlap(known: ReadonlySet<string>, terms: ReadonlySet<string>): number {
  return sum(known, (term) => Number(terms.has(term)));
}

function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) total += amountOf(item);
  return total;
}
