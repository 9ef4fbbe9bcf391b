import {
  type Command,
  parse,
  type Redirection,
  type Word as ShellWord,
  type SyntaxNode,
  type WordPart,
} from "unbash";
import { fieldsOf, isObject } from "../../model/collections.ts";
import {
  type Dialect,
  type Effect,
  type Invocation,
  inner,
  type Place,
  pathOf,
  type Word,
  withHome,
  wordsBefore,
} from "./effects.ts";
import { FIND_EXPRESSION } from "./listings.ts";
import { effectsOf } from "./programs.ts";
import { readWindowsScript } from "./windows.ts";

const DEEPEST = 12;
const MOST_WORDS = 500;
const MOST_COMMANDS = 5000;

/** Everything that a script would do. Branches and loops count as taken. */
export function readScript(script: string, dialect: Dialect, place: Place): Effect[] {
  if (place.depth > DEEPEST) return [{ kind: "too-deep" }];
  if (dialect !== "sh") return readWindowsScript(script, dialect, place);
  const reader = new BashReader();
  reader.visit(parse(script), place);
  return reader.effects;
}

type Piped = Pick<Invocation, "input" | "listed">;

class BashReader {
  readonly effects: Effect[] = [];
  readonly #functions = new Map<string, SyntaxNode>();
  readonly #aliases = new Map<string, string>();
  #commands = 0;

  visit(node: SyntaxNode, place: Place, piped: Piped = {}): Piped {
    if (place.depth > DEEPEST || this.#commands > MOST_COMMANDS) {
      this.effects.push({ kind: "too-deep" });
      return {};
    }
    switch (node.type) {
      case "Command":
        return this.#command(node, place, piped);
      case "Pipeline":
        return node.commands.reduce<Piped>(
          (before, each) => this.visit(each, node.commands.length > 1 ? inner(place) : place, before),
          piped,
        );
      case "Subshell":
        return this.visit(node.body, inner(place), piped);
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        return node.script ? this.visit(node.script, inner(place)) : {};
      case "Function":
        this.#functions.set(node.name.value, node.body);
        return {};
      case "For": {
        for (const word of node.wordlist ?? []) this.visit(word, place);
        const values = node.wordlist?.flatMap((word) => expand(word, place));
        for (const value of values ?? [{ text: "$@", isUnknown: true }]) {
          place.variables.set(node.name.value, [value]);
          this.visit(node.body, place);
        }
        return { input: true };
      }
      case "Redirect":
        this.#redirect(node, place, false);
        break;
    }
    for (const child of childrenOf(node)) this.visit(child, place, piped);
    return { input: true };
  }

  #command(command: Command, place: Place, piped: Piped): Piped {
    this.#commands++;
    const head = command.name ? [command.name] : [];
    const parts = [...command.prefix, ...head, ...command.suffix];
    for (const child of parts.flatMap(childrenOf)) this.visit(child, place);
    const words = [...head, ...command.args].flatMap((word) =>
      word.type === "Word" ? expand(word, place) : [],
    );
    const [name = "", ...rest] = words.map(({ text }) => text);
    // An assignment before a command does not reach that command's own arguments.
    const own =
      command.name && command.prefix.length > 0 ? { ...place, variables: new Map(place.variables) } : place;
    for (const part of parts) {
      if (part.type !== "Assignment") continue;
      if (name === "alias") {
        this.#aliases.set(part.name, "value" in part.value ? part.value.value : "");
      } else {
        const assigned = part.value.type === "Word" ? [part.value] : part.value.elements;
        own.variables.set(
          part.name,
          assigned.flatMap((word) => expand(word, place)),
        );
      }
    }

    const printsNothing =
      ["", ":", "true"].includes(name) ||
      /^(cat \/dev\/null|printf |echo -n ?)$/.test([name, ...rest].join(" "));
    for (const redirect of command.redirects) this.#redirect(redirect, place, printsNothing);
    const input = command.redirects.reduce((text, redirect) => inputOf(redirect, place) ?? text, piped.input);
    this.#run({ ...piped, words, input }, own, place);
    return outputOf({ words, input, listed: piped.listed }, place);
  }

  #run(invocation: Invocation, own: Place, place: Place): void {
    const [program, ...args] = invocation.words;
    const name = program?.text ?? "";
    const body = this.#functions.get(name);
    const alias = this.#aliases.get(name);
    const operands = args.filter(({ text }) => !/^-./.test(text));
    if (body) {
      const call = inner(own);
      call.variables.set("@", args);
      for (const [index, word] of args.entries()) call.variables.set(String(index + 1), [word]);
      this.visit(body, call, invocation);
    } else if (alias) {
      const aliased = alias.split(/\s+/).map((text) => ({ text }));
      this.effects.push(...effectsOf({ ...invocation, words: [...aliased, ...args] }, own));
    } else if (name === "cd" || name === "pushd") {
      const [target = { text: place.home }] = operands;
      place.cwd = pathOf(
        { ...target, isUnknown: target.isUnknown || target.hasWildcard || target.text === "-" },
        place,
      );
    } else if (name === "popd") {
      place.cwd = { ...place.cwd, isUnknown: true };
    } else if (name === "read" || name === "unset") {
      for (const { text } of operands) place.variables.delete(text);
    } else {
      this.effects.push(...effectsOf(invocation, own));
    }
  }

  /** Sending nothing into a file empties it, which is as good as deleting it. */
  #redirect(redirect: Redirection, place: Place, printsNothing: boolean): void {
    if (redirect.type !== "Redirect" || !redirect.target || redirect.operator.startsWith("<")) return;
    const isEmptying = printsNothing && /^>\|?$/.test(redirect.operator) && !redirect.descriptor;
    for (const word of expand(redirect.target, place))
      if (!/^(\d+|-|\/dev\/\w+)$/.test(word.text))
        this.effects.push({ kind: isEmptying ? "delete" : "write", path: pathOf(word, place) });
  }
}

const CHILD_KEYS = [
  "commands",
  "command",
  "clause",
  "then",
  "elif",
  "else",
  "body",
  "items",
  "word",
  "redirects",
  "target",
  "value",
  "elements",
  "parts",
  "operation",
  "operand",
  "operands",
  "expression",
  "left",
  "right",
];

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  // The parser keeps only nodes and plain values under these keys.
  return CHILD_KEYS.flatMap((key) => fieldsOf(node)[key]).filter((child): child is SyntaxNode =>
    isObject(child),
  );
}

/** What a command hands to the next one in a pipeline. */
function outputOf({ words, input, listed }: Invocation, place: Place): Piped {
  const [program, ...args] = words;
  const name = program?.text;
  const isKnown = words.every((word) => !word.isUnknown);
  if (isKnown && (name === "echo" || name === "printf")) {
    const printed = args.map(({ text }) => text).filter((text) => !/^-[neE]+$|^%s(\\n)?$/.test(text));
    return { input: printed.join(" ").replaceAll("\\n", "\n") };
  }
  if (name === "cat" && args.length === 0) return { input };
  if (name === "find") {
    const roots = wordsBefore(args, FIND_EXPRESSION);
    return { input: true, listed: roots.map((word) => pathOf(word, place)) };
  }
  if (name === "ls") {
    const operands = args.filter(({ text }) => !text.startsWith("-"));
    return { input: true, listed: operands.map((word) => pathOf(word, place)) };
  }
  return { input: true, listed };
}

function inputOf(redirect: Redirection, place: Place): Invocation["input"] {
  if (redirect.type === "HereDoc") return redirect.body.text;
  if (redirect.type === "HereString") return redirect.target && expand(redirect.target, place)[0]?.text;
  return redirect.operator === "<" ? true : undefined;
}

/** The words that a word of the script becomes. */
function expand({ parts, value, text }: ShellWord, place: Place): Word[] {
  const words = parts ? joinParts(parts, place, false) : [{ text: value }];
  return text.startsWith("~")
    ? words.map((word) => ({ ...word, text: withHome(word.text, place.home) }))
    : words;
}

function joinParts(parts: readonly WordPart[], place: Place, isQuoted: boolean): Word[] {
  let words: Word[] = [{ text: "" }];
  for (const part of parts) {
    words = words.flatMap((head) => expandPart(part, place, isQuoted).map((tail) => joinWords(head, tail)));
    if (words.length > MOST_WORDS) words = [{ text: part.text, isUnknown: true }];
  }
  return words;
}

function joinWords(head: Word, tail: Word): Word {
  return {
    text: head.text + tail.text,
    hasWildcard: head.hasWildcard || tail.hasWildcard,
    isUnknown: head.isUnknown || tail.isUnknown,
    isScratch: head.text === "" ? tail.isScratch : head.isScratch && !tail.text.includes(".."),
  };
}

function expandPart(part: WordPart, place: Place, isQuoted: boolean): Word[] {
  const unknown = [{ text: part.text, isUnknown: true }];
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return [{ text: part.value }];
    case "DoubleQuoted":
    case "LocaleString":
      return joinParts(part.parts, place, true);
    case "Glob":
    case "ExtendedGlob":
      return [{ text: part.text, hasWildcard: true }];
    case "BraceExpansion": {
      const options = part.text.slice(1, -1).split(",");
      if (options.length === 1 || options.some((option) => /[{*?[]/.test(option)))
        return [{ text: "*", hasWildcard: true }];
      return /[$`'"\\]/.test(part.text) ? unknown : options.map((text) => ({ text }));
    }
    case "SimpleExpansion":
    case "ParameterExpansion": {
      const name = part.type === "SimpleExpansion" ? part.text.slice(1) : part.parameter;
      const isPlain =
        part.type === "SimpleExpansion" ||
        (!part.prefix && (!part.operation || /^:?[-?]$/.test(part.operation.operator)));
      const variable = name === "*" ? "@" : name;
      const values = variable === "PWD" ? [place.cwd] : place.variables.get(variable);
      if (!isPlain || !values) return unknown;
      return isQuoted
        ? values
        : values.flatMap((value) =>
            value.text.split(/\s+/).map((text) => ({ ...value, text, hasWildcard: /[*?[]/.test(text) })),
          );
    }
    case "CommandExpansion":
      if (/^(\$\(|`)\s*pwd\s*[)`]$/.test(part.text)) return [place.cwd];
      return /^(\$\(|`)\s*mktemp\b[^;|&]*$/.test(part.text)
        ? [{ text: "/tmp/mktemp", isScratch: true }]
        : unknown;
    default:
      return unknown;
  }
}
