import { groupBy } from "../../../model/collections.ts";
import type { Spot } from "./anchors.ts";
import { type AnchorFilter, findAnchors } from "./anchors.ts";
import type { Line } from "./lines.ts";
import { LONGEST_LINE, parseLine, withoutColours } from "./lines.ts";

const SPOTS_PER_LINE = 24;

/** An output, whose lines are parsed only when they are compared. */
export class Output {
  readonly anchors: Map<number, Spot[]>;
  readonly #text: string;
  readonly #parsed = new Map<number, Line>();

  constructor(text: string, filter: AnchorFilter) {
    this.#text = withoutColours(text);
    this.anchors = findAnchors(this.#text, filter);
  }

  get length(): number {
    return this.#text.length;
  }

  lineAt({ start }: Spot): Line {
    const line =
      this.#parsed.get(start) ??
      parseLine(/.*/.exec(this.#text.slice(start, start + 1.5 * LONGEST_LINE))?.[0] ?? "");
    this.#parsed.set(start, line);
    return line;
  }

  /** The lines with most of these anchors. Of equals the last come first, since a failure ends a log. */
  spotsOf(anchors: readonly number[]): Spot[] {
    const holders = groupBy(
      anchors.flatMap((anchor) => this.anchors.get(anchor) ?? []),
      ({ start }) => start,
    );
    return [...holders.values()]
      .sort((a, b) => b.length - a.length || b[0].start - a[0].start)
      .slice(0, SPOTS_PER_LINE)
      .map(([spot]) => spot);
  }
}
