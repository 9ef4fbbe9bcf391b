// Edits a TOML file at the positions that the parser gives, however its tables and keys are spelled.

import { stringify } from "smol-toml";
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { isObject } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import type { Document, Path } from "./document.ts";
import { isSamePath, lineEndOf, startsWith, valueAt } from "./document.ts";

const OUR_COMMENT = "# Added by `wikiskill setup`.";

/** A table or a key, with the whole path that it defines. `within` is the path of the table that a key stands in. */
type Definition = { path: Path; within: Path; node: AST.TOMLTable | AST.TOMLKeyValue };

export class TomlDocument implements Document {
  text: string;
  #program: AST.TOMLProgram;

  constructor(text: string) {
    this.text = text;
    this.#program = programOf(text, "is not valid TOML");
  }

  at(path: Path): unknown {
    return valueAt(getStaticTOMLValue(this.#program), path);
  }

  set(path: Path, value: unknown): void {
    if (isObject(value)) {
      for (const [key, inner] of Object.entries(value)) this.set([...path, key], inner);
      return;
    }
    const last = path.at(-1);
    const outer = path.slice(0, -1);
    const present = this.#definitions().find((each) =>
      isSamePath(each.path, typeof last === "number" ? outer : path),
    );
    if (present?.node.type !== "TOMLKeyValue") {
      this.#add(path, value);
      return;
    }
    const old = present.node.value;
    const item = typeof last === "number" && old.type === "TOMLArray" ? old.elements[last] : old;
    if (item) this.#splice(item.range, valueText(value));
    else if (old.type === "TOMLArray") this.#append(old.elements, old, valueText(value));
  }

  remove(path: Path): void {
    for (;;) {
      const found = this.#definitions().find((each) => startsWith(each.path, path));
      if (!found) return;
      const { node } = found;
      if (node.type === "TOMLTable") this.#removeTable(node);
      else if (node.parent.type === "TOMLInlineTable") this.#removeInline(node);
      else this.#splice([this.#lineStart(node.range[0]), this.#nextLine(node.range[1])], "");
    }
  }

  /** A key goes where its table is defined already, since TOML allows each table one definition. */
  #add(path: Path, value: unknown): void {
    const table = path.slice(0, -1);
    const lineEnd = lineEndOf(this.text);
    const pair = (within: Path): string => `${keyText(path.slice(within.length))} = ${valueText(value)}`;
    const definitions = this.#definitions();

    const inline = definitions.findLast(
      ({ path: own, node }) => inlineTableOf(node) && startsWith(table, own),
    );
    const inlineTable = inline && inlineTableOf(inline.node);
    if (inline && inlineTable) {
      this.#append(inlineTable.body, inlineTable, pair(inline.path));
      return;
    }
    const neighbour = definitions.findLast(({ path: own, within, node }) =>
      node.type === "TOMLTable"
        ? isSamePath(own, table)
        : startsWith(own, table) && startsWith(table, within),
    );
    if (neighbour) {
      const { node, within } = neighbour;
      const at = this.#lineEnd(node.range[1]);
      this.#splice([at, at], lineEnd + pair(node.type === "TOMLTable" ? table : within));
      return;
    }
    const lines = [OUR_COMMENT, `[${keyText(table)}]`, pair(table), ""];
    this.#splice([this.text.length, this.text.length], (this.text ? lineEnd : "") + lines.join(lineEnd));
  }

  #append(items: readonly AST.TOMLNode[], container: AST.TOMLNode, text: string): void {
    const at = items.at(-1)?.range[1] ?? container.range[0] + 1;
    this.#splice([at, at], `${items.length > 0 ? "," : ""} ${text}`);
  }

  /** With our comment and the line end that we put before it, so that the file is as it was. */
  #removeTable({ range }: AST.TOMLTable): void {
    const before = this.text.slice(0, this.#lineStart(range[0]));
    const own = before.trimEnd().endsWith(OUR_COMMENT)
      ? before.slice(0, before.lastIndexOf(OUR_COMMENT))
      : before;
    const end = this.#nextLine(range[1]);
    const isLineEndSpare = end === this.text.length || /\n\r?\n$/.test(own);
    this.#splice([(isLineEndSpare ? own.replace(/\r?\n$/, "") : own).length, end], "");
  }

  #removeInline({ range: [start, end] }: AST.TOMLKeyValue): void {
    const { tokens } = this.#program;
    const next = tokens.find(({ range }) => range[0] >= end);
    const previous = tokens.findLast(({ range }) => range[1] <= start);
    if (next?.value === ",") this.#splice([start, next.range[1]], "");
    else this.#splice([previous?.value === "," ? previous.range[0] : start, end], "");
  }

  /** In the order of the text, each table before its keys. */
  #definitions(): Definition[] {
    return definitionsIn(this.#program.body[0].body, []);
  }

  #lineStart(at: number): number {
    return this.text.slice(0, at).replace(/[ \t]*$/, "").length;
  }

  #lineEnd(at: number): number {
    return at + this.text.slice(at).search(/\r?\n|$/);
  }

  #nextLine(at: number): number {
    return this.text.indexOf("\n", at) + 1 || this.text.length;
  }

  #splice([start, end]: readonly [number, number], text: string): void {
    this.text = this.text.slice(0, start) + text + this.text.slice(end);
    this.#program = programOf(this.text, "has something unexpected where our entry belongs");
  }
}

function definitionsIn(nodes: readonly Definition["node"][], within: Path): Definition[] {
  return nodes.flatMap((node) => {
    const path = node.type === "TOMLTable" ? node.resolvedKey : [...within, ...getStaticTOMLValue(node.key)];
    const inner = node.type === "TOMLTable" ? node.body : (inlineTableOf(node)?.body ?? []);
    return [{ path, within, node }, ...definitionsIn(inner, path)];
  });
}

function inlineTableOf(node: Definition["node"]): AST.TOMLInlineTable | undefined {
  return node.type === "TOMLKeyValue" && node.value.type === "TOMLInlineTable" ? node.value : undefined;
}

function keyText(path: Path): string {
  return path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join(".");
}

function valueText(value: unknown): string {
  return stringify({ value }).replace("value = ", "").trim();
}

function programOf(text: string, complaint: string): AST.TOMLProgram {
  try {
    // A byte order mark becomes a space, which keeps every position.
    return parseTOML(text.replace(/^\uFEFF/, " "), { tomlVersion: "1.1" });
  } catch (error) {
    // The parser's message may quote the file, which may hold tokens.
    throw invalidInput(error instanceof ParseError ? `${complaint} (line ${error.lineNumber})` : complaint);
  }
}
