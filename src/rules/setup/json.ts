// Edits a JSON file by inserting text and deleting that same text, so that comments and layout stay as they are.
// The parser's own editor reformats the lines around a change, which could not be undone.

import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { invalidInput } from "../../model/errors.ts";
import type { Blank } from "../../model/setup.ts";
import type { Document, Path } from "./document.ts";
import { isSamePath, lineEndOf } from "./document.ts";

/** Stands for the whole object, in a file that had none. */
const NO_OBJECT: Blank = { path: [] };

export class JsonDocument implements Document {
  /** The containers that were empty before we filled them. */
  readonly blanks: Blank[];
  #text: string;
  #tree: Node;

  constructor(text: string, blanks: readonly Blank[] = []) {
    const isBlank = text.trim() === "";
    this.blanks = isBlank ? [NO_OBJECT] : [...blanks];
    this.#text = isBlank ? `${text}{}\n` : text;
    this.#tree = treeOf(this.#text);
  }

  get text(): string {
    const hadNoObject = this.blanks.some(({ path, text }) => path.length === 0 && text === undefined);
    return hadNoObject ? this.#text.replace(/^(\s*)\{\}\n?$/, "$1") : this.#text;
  }

  at(path: Path): unknown {
    const node = this.#nodeAt(path);
    return node && getNodeValue(node);
  }

  set(path: Path, value: unknown): void {
    const depth = path.findIndex((_, index) => !this.#nodeAt(path.slice(0, index + 1)));
    const reached = depth < 0 ? path : path.slice(0, depth);
    const node = this.#nodeAt(reached) ?? this.#tree;
    const [key, ...deeper] = path.slice(reached.length);
    if (key === undefined || node.type === "null") {
      this.#replace(node, reached.length, nested(path.slice(reached.length), value));
      return;
    }
    if (node.type !== (typeof key === "number" ? "array" : "object"))
      throw invalidInput(`has something unexpected at ${reached.join(".")}`);

    const inside = insideOf(this.#text, node);
    if (inside.trim() === "" && !this.#blankAt(reached))
      this.blanks.push({ path: reached.map(String), text: inside });
    const name = typeof key === "string" ? key : undefined;
    this.#become(withLastChild(this.#text, node, reached.length, name, nested(deeper, value)));
  }

  /** A container that this leaves empty goes too, unless it was there before us. */
  remove(path: Path): void {
    const node = this.#nodeAt(path);
    if (!node) return;
    this.#become(withoutNode(this.#text, node));

    const outerPath = path.slice(0, -1);
    const outer = this.#nodeAt(outerPath);
    if (!outer || insideOf(this.#text, outer).trim() !== "") return;
    const blank = this.#blankAt(outerPath);
    if (blank === undefined && outerPath.length > 0) this.remove(outerPath);
    else
      this.#become(
        this.#text.slice(0, outer.offset + 1) + (blank?.text ?? "") + this.#text.slice(endOf(outer) - 1),
      );
  }

  #blankAt(path: Path): Blank | undefined {
    return this.blanks.find((blank) => blank.text !== undefined && isSamePath(blank.path, path));
  }

  /** Of two keys with one name, the agents read the last. */
  #nodeAt(path: Path): Node | undefined {
    let node: Node | undefined = this.#tree;
    for (const key of path) {
      const children: Node[] =
        node?.type === (typeof key === "number" ? "array" : "object") ? (node.children ?? []) : [];
      node =
        typeof key === "number"
          ? children[key]
          : children.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
    }
    return node;
  }

  #replace(node: Node, depth: number, value: unknown): void {
    const indent = indentOf(this.#text);
    const json = JSON.stringify(value, null, indent).replaceAll(
      "\n",
      lineEndOf(this.#text) + indent.repeat(depth),
    );
    this.#become(this.#text.slice(0, node.offset) + json + this.#text.slice(endOf(node)));
  }

  #become(text: string): void {
    this.#text = text;
    this.#tree = treeOf(text);
  }
}

function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);
}

function indentOf(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

/** Throws if the text is not a JSON object. Comments and trailing commas are fine. */
function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(withoutMark(text), errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split("\n").length;
    throw invalidInput(`is not valid JSON (${printParseErrorCode(first.error)} on line ${line})`);
  }
  if (tree?.type !== "object") throw invalidInput("does not hold a JSON object");
  return tree;
}

/** A byte order mark becomes a space, which keeps every offset. */
function withoutMark(text: string): string {
  return text.replace(/^\uFEFF/, " ");
}

function withLastChild(
  text: string,
  container: Node,
  depth: number,
  key: string | undefined,
  value: unknown,
): string {
  const lineEnd = lineEndOf(text);
  const indent = indentOf(text);
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const child = `\n${name}${JSON.stringify(value, null, indent)}`.replaceAll(
    "\n",
    lineEnd + indent.repeat(depth + 1),
  );

  const closing = endOf(container) - 1;
  if (insideOf(text, container).trim() === "")
    return text.slice(0, container.offset + 1) + child + lineEnd + indent.repeat(depth) + text.slice(closing);
  // After any comments, so that each stays beside what it describes.
  const at = text.slice(0, closing).trimEnd().length;
  const last = container.children?.at(-1);
  if (!last) return text.slice(0, at) + child + text.slice(at);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${child},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${child}${text.slice(at)}`;
}

function withoutNode(text: string, node: Node): string {
  const child = node.parent?.type === "property" ? node.parent : node;
  const before = text.slice(0, child.offset).trimEnd();
  const comma = commaAfter(text, child);
  // What follows must not come to stand on the line of a comment.
  const joined = (head: string, tail: string): string =>
    /\/\/[^\n"]*$/.test(head.slice(-500)) && !/^\s*\n/.test(tail) ? `${head}\n${tail}` : head + tail;
  if (comma !== undefined) return joined(before, text.slice(endOf(child), comma) + text.slice(comma + 1));

  const previous = child.parent?.children?.at(-2);
  const ownComma = previous && commaAfter(text, previous);
  const head = ownComma === undefined ? before : before.slice(0, ownComma) + before.slice(ownComma + 1);
  return joined(head, text.slice(endOf(child)));
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  const at = scanner.getTokenOffset();
  return text[at] === "," ? at : undefined;
}

function insideOf(text: string, container: Node): string {
  return text.slice(container.offset + 1, endOf(container) - 1);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
