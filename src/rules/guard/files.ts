import {
  type Effect,
  type Invocation,
  optionIn,
  type ParsedArguments,
  type Place,
  parseArguments,
  pathOf,
  type Word,
  wordsBefore,
} from "./effects.ts";
import { FIND_EXPRESSION, forEachOf } from "./listings.ts";
import { cmdletEffects, isCmdlet } from "./windows.ts";

const GIT_READS =
  /^(log|show|diff|status|cat-file|ls-\w+|rev-\w+|for-each-ref|show-ref|grep|blame|shortlog|fsck|count-objects|describe|clone|archive|version|help)$/;

/** What a program does to files. */
export function fileEffects(
  name: string,
  args: readonly Word[],
  { listed }: Invocation,
  place: Place,
): Effect[] {
  const effectsOn = (kind: "write" | "delete", words: readonly (Word | undefined)[]): Effect[] =>
    words.flatMap((word) =>
      word?.text && !word.text.startsWith("/dev/") ? [{ kind, path: pathOf(word, place) }] : [],
    );
  const parsed = (valued?: RegExp): ParsedArguments => parseArguments(args, valued);
  if (args.some(({ text }) => text === "--help" || text === "--version")) return [];
  if (isCmdlet(name))
    return cmdletEffects(
      name,
      args.map((word) => ({ ...word, hasWildcard: /[*?]/.test(word.text) })),
      "cmd",
      place,
      listed,
    );

  switch (name) {
    case "rm":
    case "rmdir":
    case "unlink":
    case "rimraf":
    case "trash":
      return effectsOn(
        "delete",
        parsed().operands.map((word) =>
          name === "rimraf" ? { ...word, hasWildcard: /[*?]/.test(word.text) } : word,
        ),
      );
    case "shred":
      return effectsOn("delete", parsed(/^-[ns]$/).operands);
    case "truncate": {
      const { options, operands } = parsed(/^-[sr]$|^--size$/);
      return effectsOn(optionIn(options, /^(-s|--size)$/)?.text === "0" ? "delete" : "write", operands);
    }
    case "dd": {
      const output = args
        .filter(({ text }) => text.startsWith("of="))
        .map((word) => ({ ...word, text: word.text.slice(3) }));
      return effectsOn(args.some(({ text }) => text === "if=/dev/null") ? "delete" : "write", output);
    }
    case "cp":
    case "mv":
    case "ln":
    case "install":
    case "rsync":
      return copyEffects(name, args, place);
    case "tee":
    case "touch":
    case "mkdir":
    case "chmod":
    case "chown":
    case "patch":
      return effectsOn("write", parsed().operands);
    case "sed":
    case "perl":
      return args.some(({ text }) => /^-\w*i|^--in-place/.test(text))
        ? effectsOn("write", parsed(/^-\w*e$/).operands)
        : [];
    case "tar":
      return /^-?\w*x/.test(args[0]?.text ?? "")
        ? effectsOn("write", [optionIn(parsed(/^-C$/).options, /^(-C|--directory)$/) ?? place.cwd])
        : [];
    case "unzip":
    case "curl":
    case "wget": {
      const output = { unzip: /^-d$/, curl: /^(-o|--output)$/, wget: /^-[OP]$/ }[name];
      return effectsOn("write", [optionIn(parsed(output).options, output)]);
    }
    case "find":
      return findEffects(args, place);
    case "git":
      return gitEffects(args, place);
    default:
      return [];
  }
}

function copyEffects(name: string, args: readonly Word[], place: Place): Effect[] {
  const { options, operands } = parseArguments(args, /^-[tS]$|^--(target-directory|exclude|include)$/);
  const target = optionIn(options, /^(-t|--target-directory)$/) ?? operands.pop();
  if (!target || (name === "rsync" && optionIn(options, /^--dry-run$|^-\w*n/))) return [];
  const to = pathOf(target, place);
  const sources = operands.map((word) => pathOf(word, place));
  if (name === "mv")
    return sources.map((from) =>
      target.text === "/dev/null" ? { kind: "delete", path: from } : { kind: "move", from, to },
    );
  if (name === "cp" && operands[0]?.text === "/dev/null") return [{ kind: "delete", path: to }];
  if (optionIn(options, /^--del/)) return [{ kind: "bulk", scopes: [to] }];
  if (optionIn(options, /^--remove-source-files$/)) return [{ kind: "bulk", scopes: sources }];
  // The target may be the copy itself, or the folder that it lands in.
  const copies = sources.map(({ text }) => ({
    ...to,
    text: `${to.text}/${text.split(/[\\/]/).filter(Boolean).at(-1)}`,
  }));
  return [to, ...copies].map((path) => ({ kind: "write", path }));
}

function findEffects(args: readonly Word[], place: Place): Effect[] {
  const words = args.filter(({ text }) => !/^-[HLP]$/.test(text));
  const roots = wordsBefore(words, FIND_EXPRESSION);
  const expression = words.slice(roots.length);
  const scopes = (roots.length > 0 ? roots : [{ text: "." }]).map((word) => pathOf(word, place));
  const tests = expression.map(({ text }) => text);
  const deletes = tests.some(
    (text, index) => text === "-delete" && !/^-i?(name|path)$/.test(tests[index - 1] ?? ""),
  );
  const countable = /^(?:-type f )?(?:-name (\S+) )?(?:-type f )?-delete$/.exec(tests.join(" "));
  const commands = tests.flatMap((text, index) => {
    if (!/^-(exec|ok)(dir)?$/.test(text)) return [];
    const command = wordsBefore(expression.slice(index + 1), /^[;+]$/);
    return forEachOf(scopes, command, "{}", place);
  });
  if (!deletes) return commands;
  return [{ kind: "bulk", scopes, whole: countable ? { name: countable[1] } : undefined }, ...commands];
}

interface GitCommand {
  command: string;
  rest: Word[];
  /** Where it runs, after any `-C`. */
  here: Place;
  repository: Word;
}

/** Splits git's own options from its command, and works out where that runs. */
export function gitCommand(args: readonly Word[], place: Place): GitCommand {
  const rest = [...args];
  let here = place;
  let repository = place.variables.get("GIT_DIR")?.[0];
  for (let word = rest[0]; word?.text.startsWith("-"); word = rest[0]) {
    rest.shift();
    const [option, attached] = word.text.split(/=(.*)/s);
    const value =
      attached === undefined && /^(-[Cc]|--git-dir|--work-tree)$/.test(word.text)
        ? rest.shift()
        : { ...word, text: attached ?? "" };
    if (value && option === "-C") here = { ...here, cwd: pathOf(value, here) };
    if (value && option === "--git-dir") repository = value;
  }
  const command = rest.shift()?.text ?? "";
  return {
    command,
    rest,
    here,
    repository: repository ? pathOf(repository, here) : here.cwd,
  };
}

function gitEffects(args: readonly Word[], place: Place): Effect[] {
  const { command, rest, here, repository } = gitCommand(args, place);
  const { options, operands } = parseArguments(rest, /^-e$/);
  const paths = operands.map((word) => pathOf({ ...word, hasWildcard: /[*?]/.test(word.text) }, here));
  if (GIT_READS.test(command)) return [];
  if (/^(rm|clean)$/.test(command) && optionIn(options, /^--(dry-run|cached)$|^-\w*n/)) return [];
  if (command === "rm") return paths.map((path) => ({ kind: "delete", path }));
  if (command === "clean") return [{ kind: "bulk", scopes: paths.length > 0 ? paths : [here.cwd] }];
  return [{ kind: "write", path: { ...repository, text: `${repository.text}/.git` } }];
}
