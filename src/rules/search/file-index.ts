import { posix } from "node:path";
import { distinct } from "../../model/collections.ts";
import { hashOf } from "../../model/hash.ts";
import { ofType } from "../../model/ledger.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Pattern } from "../wiki/fold.ts";
import { filesNamedIn, isGlob } from "./files.ts";
import type { PackedPostings } from "./postings.ts";
import { MOST_REPEATS, Postings } from "./postings.ts";
import type { Audience } from "./search.ts";

/** So many of the lessons that name a path are considered. */
const MOST_CANDIDATES = 200;

/** Finds the lessons that may be about a file. */
export class FileIndex {
  readonly #postings: Postings;

  constructor(saved?: PackedPostings) {
    this.#postings = new Postings(saved);
  }

  set(document: number, pattern: Pattern | undefined): void {
    const files = pattern?.advises ? filesAbout(pattern) : [];
    // The count ranks them: a lesson that names one file is about it, and one that names thirty mentions it.
    this.#postings.set(
      document,
      new Map(files.map((entry) => [hashOf(keyOf(entry)), Math.min(files.length, MOST_REPEATS)])),
    );
    if (this.#postings.isCrowded) this.pack();
  }

  /** The closest first. A glob is filed under its fixed part alone, so the caller checks each candidate. */
  candidatesFor(path: string, audience: Audience): number[] {
    const parts = path.split("/");
    const folders = parts.map((_, index) => parts.slice(0, -index - 1).join("/")).filter(Boolean);
    const documents = [path, posix.basename(path), ...folders, `*${posix.extname(path)}`, "*"].flatMap(
      (key) => {
        const holders: { document: number; files: number }[] = [];
        this.#postings.of(hashOf(key)).each((document, files) => {
          if (audience.sees(document)) holders.push({ document, files });
        });
        return holders
          .sort((a, b) => a.files - b.files || audience.compare(a.document, b.document))
          .map(({ document }) => document);
      },
    );
    return distinct(documents).slice(0, MOST_CANDIDATES);
  }

  pack(): PackedPostings {
    return this.#postings.pack();
  }
}

function keyOf(entry: string): string {
  if (!isGlob(entry)) return entry.replace(/\/+$/, "");
  const parts = entry.split("/");
  const folder = parts.slice(0, parts.findIndex(isGlob)).join("/");
  return folder || `*${/\.\w+$/.exec(entry)?.[0] ?? ""}`;
}

/** Those that it lists, and those that its own sentences name. An imported note's list already has the latter. */
export function filesAbout({ files, title, rootCause, general, when, sightings }: Pattern): string[] {
  const lessons = ofType(sightings, "lesson").filter(({ note }) => note === undefined);
  const texts = distinct([
    title,
    rootCause,
    general,
    when,
    ...lessons.flatMap(({ details, projectContext }) => [details, projectContext]),
  ]);
  return distinct([...files, ...filesNamedIn(texts.join("\n")).slice(0, LIMITS.listItems)]);
}
