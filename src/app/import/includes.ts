// A file of rules may load others with `@path`. Those are rules too, of the same project and for the same agents.

import { dirname, join, relative, resolve } from "node:path";
import { workTreeAround } from "../../git/work-trees.ts";
import { whyNoNote } from "../../importers/notes/indexes.ts";
import type { Place } from "../../importers/notes/places.ts";
import { includesIn } from "../../importers/notes/rule-file.ts";
import type { Skipped } from "../../model/entries.ts";
import { isPlainFile, realPath } from "../../system/disk.ts";
import { isWithin } from "../../system/links.ts";
import { smallText } from "../../system/small-text.ts";
import { slashed } from "./note-homes.ts";

const PROSE = /\.(md|mdc|markdown|txt)$/i;

/** A file to import, by its path from the imported folder. */
export interface Found {
  path: string;
  place: Place;
  /** The files of rules through which it was reached, the nearest first. */
  through: string[];
}

/** Adds what the files of rules load from inside their project. A file that is loaded as rules is no longer a note. */
export function withIncludes(root: string, given: readonly Found[], skipped: Skipped[]): Found[] {
  const isRules = ({ place }: Found): boolean => place.format === "agent-rules";
  const projectOf = ({ place }: Found): string => {
    const governed = resolve(place.governs ?? root);
    return workTreeAround(governed)?.top ?? (isWithin(governed, root) ? root : governed);
  };
  const rules = new Map(given.filter(isRules).map((file) => [file.path, file]));
  // A Map's loop also visits what is added on the way, and a file that is loaded twice is added once.
  for (const file of rules.values()) {
    for (const written of includesIn(smallText(join(root, file.path)) ?? "")) {
      if (!PROSE.test(written)) continue;
      const target = realPath(resolve(root, dirname(file.path), written));
      const path = slashed(relative(root, target));
      const isOutside = written.startsWith("~") || !isWithin(target, projectOf(file));
      const fault = isOutside
        ? "lies outside the project"
        : isPlainFile(target)
          ? whyNoNote(path, "")
          : "does not exist";
      if (fault) skipped.push({ path: written, reason: `is loaded by ${file.path}, but ${fault}` });
      else if (!rules.has(path))
        rules.set(path, { path, place: file.place, through: [file.path, ...file.through] });
    }
  }
  const listed = new Set(given.map(({ path }) => path));
  return [
    ...given.map((file) => rules.get(file.path) ?? file),
    ...[...rules.values()].filter(({ path }) => !listed.has(path)),
  ];
}
