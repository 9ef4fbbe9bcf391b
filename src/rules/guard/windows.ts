import { codeEffects } from "./code.ts";
import {
  type Effect,
  type Invocation,
  optionIn,
  type Place,
  parseArguments,
  pathOf,
  type Word,
  withHome,
} from "./effects.ts";

// PowerShell and cmd have no parser for JavaScript, so these are their common forms only: words, quotes and separators.

const TOKENS = {
  powershell:
    /@(['"])\r?\n[\s\S]*?\n\1@|<#[\s\S]*?#>|#.*|&&|\|\||[12*]?>>?|[;|\n(){}&]|(?:'(?:[^']|'')*'|"(?:[^"`]|`[\s\S])*"|`[\s\S]|\$\{[^}]*\}|[^\s;|(){}&>'"`,])+/g,
  cmd: /&&|\|\||[12]?>>?|[|\n()&]|(?:"[^"]*"|\^[\s\S]|[^\s|()&>"])+/g,
};
const VALUED =
  /^-(path|literalpath|lp|filter|include|exclude|destination|value|filepath|name|newname|itemtype|encoding|erroraction|ea)$/i;

const REMOVERS = /^(remove-item|ri|rm|rmdir|rd|del|erase|clear-content|clc)$/;
const LISTERS = /^(get-childitem|gci|ls|dir|get-item|gi)$/;
const WRITERS = /^(set-content|add-content|ac|out-file|new-item|ni|tee-object|rename-item|ren|md)$/;
const COPIERS = /^(copy-item|copy|cpi|xcopy|robocopy)$/;
const MOVERS = /^(move-item|move|mi)$/;

export function readWindowsScript(script: string, dialect: "powershell" | "cmd", place: Place): Effect[] {
  const effects = dialect === "powershell" ? codeEffects(script, place, "powershell") : [];
  let words: Word[] = [];
  let listed: Word[] | undefined;
  const tokens = [...(script.match(TOKENS[dialect]) ?? []), "\n"];
  for (let token = tokens.shift(); token !== undefined; token = tokens.shift()) {
    if (dialect === "powershell" && /^<?#/.test(token)) continue;
    if (/^[12*]?>>?$/.test(token)) {
      const target = tokens[0] === "&" ? tokens.splice(0, 2).join("") : (tokens.shift() ?? "");
      if (!/^(&\d|nul|\$null)$/i.test(target))
        effects.push({ kind: "write", path: pathOf(wordOf(target, dialect, place), place) });
    } else if (/^(&&|\|\||[;|\n(){}&])$/.test(token)) {
      // An argument that is an expression, as in `Remove-Item (Get-Item x)`, has no known value.
      if (token === "(" && words.length > 0 && dialect === "powershell")
        words.push({ text: "(…)", isUnknown: true });
      effects.push(...statement(words, dialect, place, listed));
      if (LISTERS.test(words[0]?.text.toLowerCase() ?? ""))
        listed = pathsIn(words.slice(1), dialect).map((word) => pathOf(word, place));
      else if (token === "|") listed ??= [];
      if (/^[;\n]|&&/.test(token)) listed = undefined;
      words = [];
    } else {
      words.push(
        /^\$\w+=?$/.test(token) && words.length === 0 ? { text: token } : wordOf(token, dialect, place),
      );
    }
  }
  return effects;
}

function statement(
  words: readonly Word[],
  dialect: "powershell" | "cmd",
  place: Place,
  listed: Invocation["listed"],
): Effect[] {
  const [first, ...args] = words;
  const name = first?.text.toLowerCase().replace(/^@/, "") ?? "";
  if (name.startsWith("$") && args[0]?.text === "=") {
    place.variables.set(
      name.slice(1).toUpperCase(),
      args.length === 2 ? args.slice(1) : [{ text: name, isUnknown: true }],
    );
    return statement(args.slice(1), dialect, place, listed);
  }
  if (dialect === "cmd" && name === "if") {
    const conditionLength = /^not$/i.test(args[0]?.text ?? "") ? 3 : 2;
    return statement(args.slice(conditionLength), dialect, place, listed);
  }
  const startsLoopBody = args[0] !== undefined && (name === "do" || /^do$/i.test(args[0].text));
  if (dialect === "cmd" && startsLoopBody) return statement(args, dialect, place, listed);
  if (/^(cd|chdir|set-location|sl|pushd|push-location)$/.test(name)) {
    place.cwd = pathOf(pathsIn(args, dialect)[0] ?? place.cwd, place);
    return [];
  }
  if (/^(iex|invoke-expression)$/.test(name))
    return place.run({ words: [{ text: "pwsh" }, { text: "-c" }, ...args] }, place);
  const changesFiles = [REMOVERS, WRITERS, COPIERS, MOVERS].some((names) => names.test(name));
  return changesFiles
    ? cmdletEffects(name, args, dialect, place, listed)
    : place.run({ words: [...words], input: listed ? true : undefined, listed }, place);
}

export function isCmdlet(name: string): boolean {
  return /^(remove-item|ri|rd|del|erase|clear-content|set-content|add-content|out-file|copy-item|move-item)$/.test(
    name,
  );
}

export function cmdletEffects(
  name: string,
  args: readonly Word[],
  dialect: "powershell" | "cmd",
  place: Place,
  listed?: Word[],
): Effect[] {
  const { options } = parseArguments(args, VALUED);
  const paths = pathsIn(args, dialect).map((word) => pathOf(word, place));
  if (
    optionIn(options, /^-whatif$/i) ||
    args.some(({ text }) => /^(env|alias|variable|function):/i.test(text))
  )
    return [];
  if (REMOVERS.test(name)) {
    const isFiltered = optionIn(options, /^-(filter|include)$/i)?.hasWildcard;
    if (listed && paths.every(({ isUnknown }) => isUnknown))
      return [{ kind: "bulk", scopes: listed.length > 0 ? listed : [place.cwd] }];
    return paths.map((path) => ({
      kind: "delete",
      path: { ...path, hasWildcard: path.hasWildcard || isFiltered },
    }));
  }
  const [from, second] = paths;
  if (!from) return [];
  if (WRITERS.test(name)) return [{ kind: "write", path: from }];
  const destination = optionIn(options, /^-destination$/i);
  const to = second ?? (destination && pathOf(destination, place));
  if (!to) return [];
  return MOVERS.test(name) ? [{ kind: "move", from, to }] : [{ kind: "write", path: to }];
}

function pathsIn(args: readonly Word[], dialect: "powershell" | "cmd"): Word[] {
  const { options, operands } = parseArguments(args, VALUED);
  const literal = optionIn(options, /^-(literalpath|lp)$/i);
  const paths = [
    optionIn(options, /^-(path|filepath)$/i),
    literal && { ...literal, hasWildcard: false },
    ...operands,
  ];
  return paths.filter(
    (word): word is Word => word !== undefined && !(dialect === "cmd" && /^\/\w(:.*)?$/.test(word.text)),
  );
}

function variableIn(place: Place, name: string): Word | undefined {
  if (/^pwd$|^cd$/i.test(name)) return place.cwd;
  return place.variables.get(/^userprofile$/i.test(name) ? "HOME" : name.toUpperCase())?.[0];
}

function wordOf(token: string, dialect: "powershell" | "cmd", place: Place): Word {
  let isUnknown = false;
  const variable = dialect === "cmd" ? /%(\w+)%|%%?(\w)\b/g : /\$\{?(?:env:)?(\w+)\}?|\$\(/gi;
  const substitute = (text: string): string =>
    text.replace(variable, (whole, name = "") => {
      const value = variableIn(place, name);
      isUnknown ||= !value || value.isUnknown === true;
      return value?.text ?? whole;
    });
  const pieces = dialect === "cmd" ? /"[^"]*"|[^"]+/g : /'(?:[^']|'')*'|"(?:[^"`]|`[\s\S])*"|[^'"]+/g;
  const escaped = dialect === "cmd" ? /\^(.)/g : /`(.)/g;
  const text = token.replace(pieces, (piece) => {
    if (dialect === "powershell" && piece.startsWith("'")) return piece.slice(1, -1);
    return substitute(piece.replace(/^"|"$/g, "").replace(escaped, "$1"));
  });
  // These shells leave wildcards to the command, so quotes do not disarm them.
  return {
    text: withHome(text.replaceAll("\\", "/"), place.home),
    isUnknown,
    hasWildcard: /[*?]/.test(text),
  };
}
