// Whether a command is one that a lesson warns of.

import type { SimpleCommand } from "./commands.ts";
import { commandsIn, fromSubcommand, onlyAsks } from "./commands.ts";

/** The words just before a form of a command that a fix advises against. */
const ADVISES_AGAINST =
  /(\b(never|not|n't|avoid|instead of|rather than|bare|plain|without)\b|不要|别用|而不是|避免)[^.;,，。；`]{0,20}$/i;
const PLACEHOLDER = /^[<[{…]|\.\.\.$|^[A-Z_]+$/;

interface Warning {
  /** The starts of the commands that it is about. */
  commands: readonly string[];
  /** Its fix. */
  general?: string;
}

/** It does not warn of a command that already has a form that its fix gives. */
export function warnsOf(
  { commands: starts, general = "" }: Warning,
  script: readonly SimpleCommand[],
): boolean {
  const typed = new Set(script.flatMap(({ words }) => words));
  const hasWord = (word: string): boolean =>
    typed.has(word) || hasVariable(typed, word) || word.split("=").every((part) => typed.has(part));
  return starts
    .flatMap((start) => commandsIn(start).slice(-1))
    .filter((start) => script.some((command) => startsWith(command, start)))
    .some((start) => !formsIn(general, start).some((additions) => additions.every(hasWord)));
}

/** The start's options may stand anywhere: `git push --force` is also `git push origin --force`. */
function startsWith(command: SimpleCommand, start: SimpleCommand): boolean {
  if (command.program !== start.program || (onlyAsks(command) && !onlyAsks(start))) return false;
  if (start.args.every((word, index) => command.args[index] === word)) return true;
  const isOption = (word: string): boolean => word.startsWith("-");
  const operands = fromSubcommand(command).filter((word) => !isOption(word));
  return (
    start.args.filter(isOption).every((option) => command.args.includes(option)) &&
    start.args.filter((word) => !isOption(word)).every((word, index) => operands[index] === word)
  );
}

/** For each form that a fix advises, the words that it adds to the command's start. */
function formsIn(fix: string, start: SimpleCommand): string[][] {
  const spans = [...fix.matchAll(/`([^`\n]+)`/g)];
  const candidates = spans.length > 0 ? spans : [...fix.matchAll(unquotedForm(start))];
  return candidates
    .filter(({ index }) => !ADVISES_AGAINST.test(fix.slice(0, index)))
    .map(([, form = ""]) => additionsOf(form, start))
    .filter((additions) => additions.length > 0);
}

/** In plain prose, a form is the start with variables before it or options after it. An option or variable may stand alone. */
function unquotedForm({ words }: SimpleCommand): RegExp {
  const start = words.join(" ").replace(/[^\w ]/g, "\\$&");
  const variable = String.raw`[A-Z_][A-Z_\d]*=[^\s,;]*[^\s,;.]`;
  const option = String.raw`--?[a-z](?:[\w=-]*\w)?`;
  return new RegExp(`((?:${variable} )*${start}(?: (?:-- )?${option})*|${variable}|(?<=\\s)-${option})`, "g");
}

function additionsOf(form: string, start: SimpleCommand): string[] {
  const words = form.replace(/["']/g, "").split(/\s+/);
  const added = words.filter(
    (word) => !start.words.includes(word) && !PLACEHOLDER.test(word) && !/^(&&|;|export|env)$/.test(word),
  );
  const isSetting = (word: string): boolean => /^-|^\w+=/.test(word);
  // An example's operands are not the point, if it also has options or variables.
  if (added.some(isSetting)) return added.filter(isSetting);
  // A single word in backticks is a name, not a way to run it.
  return words.length > 1 ? added : [];
}

/** `PYTHONPATH=./src` does what `PYTHONPATH=src` is for. */
function hasVariable(typed: ReadonlySet<string>, word: string): boolean {
  const name = /^\w+=/.exec(word)?.[0];
  return name !== undefined && [...typed].some((other) => other.startsWith(name));
}
