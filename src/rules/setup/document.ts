import { fieldsOf, itemsOf } from "../../model/collections.ts";

/** Keys of objects, and indexes of lists. */
export type Path = readonly (string | number)[];

/** A file of settings, edited in place so that its comments and layout stay as they are. */
export interface Document {
  readonly text: string;
  /** Undefined if nothing is there. */
  at(path: Path): unknown;
  /** Makes the containers on its way. An index past the end of a list appends. */
  set(path: Path, value: unknown): void;
  remove(path: Path): void;
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce(
    (value, key) => (typeof key === "number" ? itemsOf(value)[key] : fieldsOf(value)[key]),
    root,
  );
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((key, index) => path[index] === key);
}

export function isSamePath(a: Path, b: Path): boolean {
  return a.length === b.length && startsWith(a, b);
}

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}
