// Knows a command that starts WikiSkill by its words, wherever the program lay and whatever the user put around it.

import { parse, type Word } from "unbash";
import { AGENTS } from "../../model/agents.ts";
import { isObject } from "../../model/collections.ts";

/** What only the machine can say. */
export interface Surroundings {
  /** That `dist/cli.js` exists, and is another package's. */
  isForeign(script: string): boolean;
  /** `wikiskill` is on PATH. */
  isOnPath: boolean;
}

/** Where, in a command's words, WikiSkill is started. */
interface Launch {
  node?: number;
  script: number;
}

const SCRIPT = /(^|[\\/])(dist[\\/](cjs[\\/])?cli\.js|wikiskill(\.cmd|\.cjs)?)$/;
const NODE = /(^|[\\/])(node|nodejs|bun)[\d.-]*(\.exe)?$/i;

function launchIn(words: readonly string[], { isForeign }: Surroundings): Launch | undefined {
  const script = words.findIndex((word, index) => {
    const [verb, agent] = words.slice(index + 1);
    const isOurVerb = verb === "mcp" || (verb === "hook" && AGENTS.some((name) => name === agent));
    return isOurVerb && SCRIPT.test(word) && !isForeign(word);
  });
  if (script < 0) return undefined;
  // What follows -e is a program of Node's that loads the script.
  const runner = words
    .slice(0, script)
    .findLastIndex((word, index) => !word.startsWith("-") && words[index - 1] !== "-e");
  return { script, node: NODE.test(words[runner] ?? "") ? runner : undefined };
}

/** The Node and the script that these words start. Undefined if they do not start WikiSkill. */
export function programsIn(words: readonly string[], around: Surroundings): string[] | undefined {
  const launch = launchIn(words, around);
  return launch && words.filter((_, index) => index === launch.node || index === launch.script);
}

/** For each of the present words, the indexes of the wanted words that take its place. Undefined where it stays. */
function replacements(
  present: readonly string[],
  wanted: readonly string[],
  around: Surroundings,
): (number[] | undefined)[] {
  const old = launchIn(present, around);
  const now = launchIn(wanted, { ...around, isForeign: () => false });
  if (!old || !now) return [];
  // A user who runs it by name, or through npx, wants files that work on any machine.
  const isByName = present[old.script] === "wikiskill" && (around.isOnPath || present[0] !== "wikiskill");
  return present.map((_, index) => {
    if (index === old.script + 2 && present[old.script + 1] === "hook") return [now.script + 2];
    if (isByName) return undefined;
    if (index === old.node) return now.node === undefined ? undefined : [now.node];
    if (index === old.script)
      return old.node === undefined ? [...wanted.keys()].slice(0, now.script + 1) : [now.script];
    return undefined;
  });
}

/** The present words, starting the program that the wanted ones start. */
export function mendedWords(
  present: readonly string[],
  wanted: readonly string[],
  around: Surroundings,
): string[] {
  const changes = replacements(present, wanted, around);
  return present.flatMap((word, index) => changes[index]?.flatMap((at) => wanted[at] ?? []) ?? word);
}

/** The same for a shell's command line. */
export function mendedLine(present: string, wanted: string, around: Surroundings): string {
  const old = wordsIn(parse(present));
  const now = wordsIn(parse(wanted));
  const changes = replacements(valuesOf(old), valuesOf(now), around);
  return old.reduceRight((line, word, index) => {
    const text = changes[index]?.map((at) => now[at]?.text).join(" ") ?? word.text;
    return line.slice(0, word.pos) + text + line.slice(word.end);
  }, present);
}

export function wordsOfLine(line: string): string[] {
  return valuesOf(wordsIn(parse(line)));
}

function valuesOf(words: readonly Word[]): string[] {
  return words.map(({ value }) => value);
}

function wordsIn(node: unknown): Word[] {
  if (isWord(node)) return [node];
  const children = Array.isArray(node) || isObject(node) ? Object.values(node) : [];
  return children.flatMap(wordsIn).sort((a, b) => a.pos - b.pos);
}

function isWord(node: unknown): node is Word {
  return isObject(node) && node.type === "Word";
}
