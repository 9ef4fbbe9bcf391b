// Edits a JSON file by inserting text and deleting that same text, so that comments and layout stay as they are.
// The parser's own editor reformats the lines around a change, which could not be undone.

import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { fieldsOf, itemsOf } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import type { Blank, JsonEntry } from "../../model/setup.ts";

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

/** The node that stands where this entry would: any value of its key, or an item that is the same. */
function nodeFor(text: string, { path, value, isItem }: JsonEntry): Node | undefined {
  const node = findNodeAtLocation(treeOf(text), path);
  return isItem ? node?.children?.find((item) => identityOf(getNodeValue(item)) === identityOf(value)) : node;
}

/** A hook is known by its command, so that it stays ours when the user changes its timeout. */
function identityOf(item: unknown): string {
  const hooks = itemsOf(fieldsOf(item).hooks);
  return JSON.stringify(hooks.length > 0 ? hooks.map((hook) => fieldsOf(hook).command) : item);
}

/** Undefined if nothing stands in that entry's place. */
export function valueFor(text: string, entry: JsonEntry): unknown {
  const node = nodeFor(text, entry);
  return node && getNodeValue(node);
}

/** Also returns the containers that it made or first filled. */
export function withEntry(
  text: string,
  { path, value, isItem }: JsonEntry,
): { text: string; blanks: Blank[] } {
  const tree = treeOf(text);
  const containerPath = isItem ? path : path.slice(0, -1);
  let depth = containerPath.length;
  while (!findNodeAtLocation(tree, containerPath.slice(0, depth))) depth--;
  const container = findNodeAtLocation(tree, containerPath.slice(0, depth)) ?? tree;
  const [key, ...deeperKeys] = path.slice(depth);
  if (container.type !== (key === undefined ? "array" : "object"))
    throw invalidInput(`has something unexpected at ${path.slice(0, depth).join(".")}`);

  const leaf = isItem && key !== undefined ? [value] : value;
  const nested = deeperKeys.reduceRight((inner, name) => ({ [name]: inner }), leaf);
  const blanks: Blank[] = containerPath
    .slice(depth)
    .map((_, index) => ({ path: path.slice(0, depth + index + 1) }));
  const inside = insideOf(text, container);
  if (inside.trim() === "") blanks.push({ path: path.slice(0, depth), text: inside });
  return { text: withLastChild(text, container, depth, key, nested), blanks };
}

function withLastChild(
  text: string,
  container: Node,
  depth: number,
  key: string | undefined,
  value: unknown,
): string {
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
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

export function withoutEntry(text: string, entry: JsonEntry): string {
  const node = nodeFor(text, entry);
  return node ? withoutNode(text, node) : text;
}

/** Puts back as they were those containers that are empty again. */
export function withBlanksRestored(text: string, blanks: readonly Blank[]): string {
  let restored = text;
  for (const blank of blanks.toSorted((a, b) => b.path.length - a.path.length)) {
    const node = findNodeAtLocation(treeOf(restored), blank.path);
    if (!node?.children || insideOf(restored, node).trim() !== "") continue;
    restored =
      blank.text === undefined
        ? withoutNode(restored, node)
        : restored.slice(0, node.offset + 1) + blank.text + restored.slice(endOf(node) - 1);
  }
  return restored;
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
