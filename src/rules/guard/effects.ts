import { isAbsolute, resolve } from "node:path";

/** A word of a command, as far as it can be known without running anything. */
export interface Word {
  text: string;
  hasWildcard?: boolean;
  /** Part of it comes from a variable or a command whose value is not known. */
  isUnknown?: boolean;
  /** The command itself made it, with mktemp. */
  isScratch?: boolean;
}

/** What running a command would do, as far as the guard cares. Paths are absolute. */
export type Effect =
  | { kind: "write"; path: Word }
  | { kind: "move"; from: Word; to: Word }
  | { kind: "delete"; path: Word }
  /** `whole` is present if the files can be counted: all under the scopes, or all of that name. */
  | { kind: "bulk"; scopes: Word[]; whole?: { name?: string } }
  | { kind: "outward"; what: string; target: string[]; isForced?: boolean }
  | { kind: "merge"; cwd: string; words: string[] }
  /** Something that only a person may do to WikiSkill, if `script` is WikiSkill's. */
  | { kind: "overreach"; what: string; script?: string }
  | { kind: "too-deep" };

export type Dialect = "sh" | "powershell" | "cmd";

/** Where a command runs. A subshell gets a copy. */
export interface Place {
  cwd: Word;
  home: string;
  variables: Map<string, Word[]>;
  depth: number;
  /** Reads a script that a command would start. */
  read(script: string, dialect: Dialect, place: Place): Effect[];
  /** The same for one command that is already split into words. */
  run(invocation: Invocation, place: Place): Effect[];
}

export interface Invocation {
  words: Word[];
  /** Its standard input: known text, or `true` for the output of another command. */
  input?: string | true;
  /** What was piped into it, if that was a listing of these paths. */
  listed?: Word[];
}

export function inner(place: Place): Place {
  return { ...place, variables: new Map(place.variables), depth: place.depth + 1 };
}

export function pathOf(word: Word, { cwd }: Pick<Place, "cwd">): Word {
  const isRelative = !isAbsolute(word.text);
  return {
    ...word,
    // A slash at the end makes a link stand for its target.
    text: resolve(cwd.text, word.text) + (/.[\\/]\.?$/.test(word.text) ? "/" : ""),
    isUnknown: word.isUnknown || (isRelative && cwd.isUnknown),
    isScratch: word.isScratch || (isRelative && cwd.isScratch && !word.text.includes("..")),
  };
}

export function withHome(text: string, home: string): string {
  return text.replace(/^~(?=$|[\\/])/, () => home);
}

/** The words up to the first one that matches `end`, or all of them if none does. */
export function wordsBefore(words: readonly Word[], end: RegExp): Word[] {
  const index = words.findIndex(({ text }) => end.test(text));
  return index < 0 ? [...words] : words.slice(0, index);
}

export interface ParsedArguments {
  options: Map<string, Word>;
  operands: Word[];
}

/** Splits arguments into options and operands. `valued` matches the options that take the next word. */
export function parseArguments(words: readonly Word[], valued = /^$/): ParsedArguments {
  const options = new Map<string, Word>();
  const operands: Word[] = [];
  const rest = [...words];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [, name, value] = /^(-[^=]+)(?:=(.*))?$/s.exec(word.text) ?? [];
    if (word.text === "--") operands.push(...rest.splice(0));
    else if (!name) operands.push(word);
    else if (value !== undefined) options.set(name, { ...word, text: value });
    else if (valued.test(name)) options.set(name, rest.shift() ?? { text: "" });
    else if (name.length > 2 && valued.test(name.slice(0, 2)))
      options.set(name.slice(0, 2), { ...word, text: name.slice(2) });
    else options.set(name, { text: "" });
  }
  return { options, operands };
}

export function optionIn(options: ReadonlyMap<string, Word>, name: RegExp): Word | undefined {
  return [...options].find(([key]) => name.test(key))?.[1];
}
