// What a session needs to know of a shell command: which programs it runs, and which merely show or move text.

import { type Command, parse, type SyntaxNode } from "unbash";
import { fieldsOf, isObject } from "../../model/collections.ts";

const LONGEST_SCRIPT = 64_000;
const MOST_COMMANDS = 200;
/** Where the parser keeps the commands inside a list, a pipeline, a group, a branch or a loop. */
const INNER = ["commands", "command", "clause", "then", "elif", "else", "body", "items"];

const ASSIGNMENT = /^[A-Za-z_]\w*=/;
/** They run the command that follows their own options. */
const WRAPPER = /^(env|time|timeout|nice|nohup|command|exec|sudo|stdbuf|xargs)$/;
const SHELL = /^((ba|z|da)?sh|pwsh|powershell)$/;

const READS_FILES = /^(cat|tac|head|tail|less|more|bat|nl|sed|get-content|gc|type)$/;
const SHOWS_TEXT = new RegExp(
  "^([ef]?grep|rg|ag|awk|cut|sort|uniq|tr|wc|tee|jq|yq|diff|comm|column|strings|xxd|od|z(cat|grep)|" +
    "ls|tree|find|fd|stat|file|du|which|pwd|echo|printf|printenv|date|whoami|man|journalctl|dmesg|" +
    "command|basename|dirname|realpath|readlink|uname|ps|" +
    "select-string|\\w+-object|format-(table|list)|get-(childitem|command)|write-(host|output)|out-string|findstr)$",
);
const SETS_THE_SCENE =
  /^(cd|pushd|popd|set-location|export|unset|set|source|\.|true|false|:|sleep|wait|exit|test|\[|read|)$/;
const MOVES_FILES =
  /^(cp|mv|rm|mkdir|rmdir|touch|ln|(apply_)?patch|(set|add)-content|out-file|(copy|move|remove|new)-item)$/;
const CHANGES_CHECKOUT =
  /^git (apply|checkout|switch|restore|reset|revert|stash|pull|merge|rebase|cherry-pick)$/;
const ASKS_ABOUT_ITSELF = /^(--version|--help|version|help|--dry-run|--collect-only)$/;
/** For other programs these letters may mean "verbose", or a host. */
const ASKS_IN_SHORT = /^\S+ -[Vh]$|^(node|p?npm|yarn|ruby|php|perl|gcc) -v$|^make -n /;
/** Subcommands that show history, logs or other people's words, which may quote any error. */
const SHOWS_RECORDS =
  /^git (diff|log|show|grep|blame|status|reflog|stash (show|list)|cat-file|ls-\w+|rev-\w+)( |$)|^(gh|glab|tea) (api|search|\S+ (view|diff|list|checks|status))( |$)|^(docker|podman|kubectl)( compose)? logs( |$)|^wikiskill /;

/** One program with its words, as the shell would start it. */
export interface SimpleCommand {
  /** Without its folder, in lower case. */
  program: string;
  args: string[];
  /** Every word as it was typed, the variables and wrappers before the program too. */
  words: string[];
  /** It is named by a relative path, so `bin/test` is not the shell's `test`. */
  isProjectScript: boolean;
  /** It reads a script that is part of the command. */
  hasInlineInput: boolean;
  /** It sends its output into a file. */
  isRedirected: boolean;
  /** What its input comes from, or its output goes to. */
  redirectedFiles: string[];
  /** The shell does not wait for it. */
  isInBackground: boolean;
}

export function commandsIn(script: string): SimpleCommand[] {
  if (script.length > LONGEST_SCRIPT) return [];
  const commands: SimpleCommand[] = [];
  const pending: SyntaxNode[] = [parse(script)];
  const inBackground = new Set<SyntaxNode>();
  for (let node = pending.pop(); node && commands.length < MOST_COMMANDS; node = pending.pop()) {
    if (node.type !== "Command") {
      const nodes = innerNodesOf(node);
      if (inBackground.has(node) || (node.type === "Statement" && node.background))
        for (const each of nodes) inBackground.add(each);
      pending.push(...nodes.reverse());
      continue;
    }
    const command = simpleCommandOf(node, inBackground.has(node));
    const inner = scriptHandedToShell(command);
    if (inner === undefined) commands.push(command);
    else pending.push(parse(inner));
  }
  return commands;
}

/** Whether its output is that of something being tried. Otherwise an error in it is only being read. */
export function runsSomething(command: SimpleCommand): boolean {
  const { program, isProjectScript } = command;
  if (isProjectScript) return true;
  if ([READS_FILES, SHOWS_TEXT, SETS_THE_SCENE, MOVES_FILES].some((kind) => kind.test(program))) return false;
  return !SHOWS_RECORDS.test([program, ...fromSubcommand(command).slice(0, 6)].join(" "));
}

/** It asks a program for its version, its help or its plans, and so tries nothing. */
export function onlyAsks({ program, args }: SimpleCommand): boolean {
  return (
    args.some((word) => ASKS_ABOUT_ITSELF.test(word)) || ASKS_IN_SHORT.test([program, ...args].join(" "))
  );
}

/** Its arguments, without those that git takes before the subcommand, as in `git -C api push`. */
export function fromSubcommand({ program, args }: SimpleCommand): string[] {
  if (program !== "git") return args;
  const isValue = (index: number): boolean => /^(-[Cc]|--git-dir|--work-tree)$/.test(args[index - 1] ?? "");
  const start = args.findIndex((word, index) => !word.startsWith("-") && !isValue(index));
  return args.slice(Math.max(0, start));
}

export function changesFiles(command: SimpleCommand): boolean {
  const { program, args, isRedirected, hasInlineInput } = command;
  // A script that is typed into the command may write any file, and is itself code that has changed.
  if (hasInlineInput && (program === "tee" || runsSomething(command))) return true;
  if (changesCheckout(command)) return true;
  const editsInPlace = /^(sed|perl)$/.test(program) && args.some((word) => /^-\w*i/.test(word));
  return editsInPlace || MOVES_FILES.test(program) || (isRedirected && !runsSomething(command));
}

export function changesCheckout(command: SimpleCommand): boolean {
  return CHANGES_CHECKOUT.test(`${command.program} ${fromSubcommand(command)[0]}`);
}

/** Some agents have no tool for reading, and open files with `cat` or `sed`. */
export function filesReadBy(commands: readonly SimpleCommand[]): string[] {
  return commands
    .filter(({ program }) => READS_FILES.test(program))
    .flatMap((command) => operandsOf(command).slice(command.program === "sed" ? 1 : 0))
    .filter((word) => !/^[+$]|^\d*$/.test(word));
}

export function operandsOf({ args }: SimpleCommand): string[] {
  return args.filter((word) => !word.startsWith("-"));
}

/** A short name for what a script does: the first program that it runs. */
export function programOf(script: string): string | undefined {
  const commands = commandsIn(script);
  return (commands.find(runsSomething) ?? commands.find(({ program }) => !SETS_THE_SCENE.test(program)))
    ?.program;
}

function innerNodesOf(node: SyntaxNode): SyntaxNode[] {
  // The parser keeps only nodes and plain values under these keys.
  return INNER.flatMap((key) => fieldsOf(node)[key]).filter((inner): inner is SyntaxNode => isObject(inner));
}

function simpleCommandOf({ prefix, name, args, redirects }: Command, isInBackground: boolean): SimpleCommand {
  const words = [...prefix, ...(name ? [name] : []), ...args].flatMap((word) => {
    if (word.type === "Assignment") return word.text.replace(/["']/g, "");
    return word.type === "Word" ? word.value : [];
  });
  const start = startOfProgram(words);
  return {
    program: (words[start] ?? "").replace(/^.*[\\/]|\.(exe|cmd|bat)$/gi, "").toLowerCase(),
    args: words.slice(start + 1),
    words,
    isInBackground,
    isProjectScript: /^[\w.-]+[\\/]/.test(words[start] ?? ""),
    hasInlineInput: redirects.some(({ type }) => type !== "Redirect"),
    isRedirected: redirects.some(
      (redirect) =>
        redirect.type === "Redirect" &&
        /^>>?$/.test(redirect.operator) &&
        !redirect.target?.value.startsWith("/dev/"),
    ),
    redirectedFiles: redirects
      .flatMap((redirect) => (redirect.type === "Redirect" ? (redirect.target?.value ?? []) : []))
      .filter((path) => !path.startsWith("/dev/")),
  };
}

function startOfProgram(words: readonly string[]): number {
  let isWrapped = false;
  for (const [index, word] of words.entries()) {
    const isWrappersOwn = isWrapped && /^(-|\d+[smh]?$|\{\}$)/.test(word);
    const looksUp = word === "command" && /^-v$/i.test(words[index + 1] ?? "");
    if (WRAPPER.test(word) && !looksUp) isWrapped = true;
    else if (!ASSIGNMENT.test(word) && !isWrappersOwn) return index;
  }
  return words.length;
}

function scriptHandedToShell({ program, args }: SimpleCommand): string | undefined {
  const [option = "", script, ...rest] = args;
  // PowerShell takes further words as more of the script.
  if (rest.length > 0 && !/^(ba|z|da)?sh$/.test(program)) return undefined;
  return SHELL.test(program) && /^-(\w*c|[Cc]ommand)$/.test(option) ? script : undefined;
}
