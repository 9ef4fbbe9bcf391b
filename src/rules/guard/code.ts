import { type Effect, type Place, pathOf, type Word, withHome } from "./effects.ts";
import { requestEffects } from "./requests.ts";

// Inline Python, Node, Perl, Ruby, PHP and .NET calls. Strings and comments are set aside first, so only code can match.

const STRING_OR_COMMENT =
  /("""|''')[\s\S]*?\1|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`|(?<=^|\s)(?:#|\/\/).*/gm;
const POWERSHELL_STRING_OR_COMMENT = /"(?:[^"`]|`.)*"|'[^']*'|#.*/g;

const DELETES =
  /\b(?:os\.(?:remove|removedirs)|(?:rmtree|unlink|rmdir|rm|remove_tree|rm_rf?|rm_f)(?:Sync)?|(?:fse?|Deno)\.(?:remove|emptyDir)(?:Sync)?|(?:File|Dir)\.delete)\s*(?=[(§$<@])\(?\s*(?:r?§(\d+)\s*(?=[,);\n]|$))?/g;
const DOTNET_DELETES =
  /(?:\[(?:System\.)?IO\.(?:File|Directory)\]::|\.)Delete\s*\(\s*(?:§(\d+)\s*(?=[,)]))?/gi;
const WRITES =
  /\b(?:write_(?:text|bytes)|(?:write|append|copy)File\w*|createWriteStream|rename\w*|shutil\.(?:copy\w*|move)|os\.replace|file_put_contents|WriteAll\w+)\s*\(/;
const OPENS = /\bopen\w*\s*\([^\n;]*?§(\d+)\s*[,)]?[^\n;§]*(?:§(\d+))?/g;
const SPAWNS =
  /\b(?:system|popen|Popen|subprocess\.\w+|exec(?:File)?(?:Sync)?|spawn(?:Sync)?|shell_exec)\s*\(?((?:[\s[\],]*f?§\d+)+)/g;
const LISTINGS =
  /\b(?:r?glob|globSync|listdir|scandir|walk|readdir\w*|Path|join|resolve|expanduser|Get-ChildItem|Get-Item)\s*\(?\s*r?§(\d+)/g;
const REQUESTS =
  /\b(?:requests|httpx|axios|session)\.(?:post|put|patch|delete)\s*\(|\burlopen\s*\([^)]*\bdata\s*=/;

/** Source code without its comments, and with `§n` in place of `strings[n]`. */
interface Masked {
  source: string;
  code: string;
  strings: string[];
}

export function codeEffects(source: string, place: Place, language?: "powershell"): Effect[] {
  if (language === "powershell")
    return diskEffects(mask(source, POWERSHELL_STRING_OR_COMMENT), DOTNET_DELETES, place);
  const masked = mask(source, STRING_OR_COMMENT);
  return [
    ...diskEffects(masked, DELETES, place),
    ...spawnEffects(masked, place),
    ...sendEffects(masked, place),
  ];
}

function mask(source: string, stringOrComment: RegExp): Masked {
  const strings: string[] = [];
  const code = source.replace(stringOrComment, (token) => {
    const isComment = !/^["'`]/.test(token);
    if (isComment) return "";
    strings.push(token.replace(/^("""|'''|.)([\s\S]*)\1$/, "$2"));
    return `§${strings.length - 1}`;
  });
  return { source, code, strings };
}

/** Empty if an optional group captured no index, or if the source has a `§` of its own. */
function stringAt({ strings }: Masked, index: string | undefined): string {
  return strings[Number(index)] ?? "";
}

function diskEffects(masked: Masked, deleteCalls: RegExp, place: Place): Effect[] {
  const { code, strings } = masked;
  const mentioned = [
    ...strings.filter((text) => /^[^\s:]*\/\S*$/.test(text) && !text.startsWith("fs/")),
    ...[...code.matchAll(LISTINGS)].map(([, index]) => stringAt(masked, index)),
  ].map((text) => pathBeforeWildcard(text, place));
  const underHome = pathsUnderHome(masked, place);
  const likelyScopes = [underHome, mentioned].find((paths) => paths.length > 0) ?? [place.cwd];

  const deletes = [...code.matchAll(deleteCalls)].map(([, index]): Effect => {
    if (index === undefined) return { kind: "bulk", scopes: likelyScopes };
    const target = stringAt(masked, index);
    return {
      kind: "bulk",
      scopes: [pathBeforeWildcard(target, place)],
      whole: /[*?]/.test(target) ? undefined : {},
    };
  });
  const opensToWrite = [...code.matchAll(OPENS)].some((match) =>
    match.slice(1).some((index) => /^[wax>]\W?[bt+]?$/.test(stringAt(masked, index))),
  );
  const written = WRITES.test(code) || opensToWrite ? [...mentioned, ...underHome] : [];
  return [...deletes, ...written.map((path): Effect => ({ kind: "write", path }))];
}

function pathBeforeWildcard(literal: string, place: Place): Word {
  const text = withHome(literal.replace(/\\+/g, "/"), place.home);
  return pathOf({ text: text.replace(/(^|\/)[^/]*[*?].*/s, "") || "." }, place);
}

/** Guesses at a path that is built in pieces, as in `Path.home() / ".dsh" / "wikiskill"`. */
function pathsUnderHome({ source, strings }: Masked, place: Place): Word[] {
  if (!/\bhome(dir)?\s*\(|HOME/.test(source)) return [];
  const firstDotted = strings.findIndex((text) => /^\/?\./.test(text));
  const pieces = strings.slice(Math.max(0, firstDotted));
  return [pathOf({ text: [place.home, ...pieces].join("/") }, place)];
}

function spawnEffects(masked: Masked, place: Place): Effect[] {
  return [...masked.code.matchAll(SPAWNS)].flatMap(([, list = ""]) => {
    const indexes = list.match(/\d+/g) ?? [];
    return indexes.length > 1
      ? place.run({ words: indexes.map((index) => ({ text: stringAt(masked, index) })) }, place)
      : place.read(stringAt(masked, indexes[0]), "sh", place);
  });
}

function sendEffects(masked: Masked, place: Place): Effect[] {
  const { source, code, strings } = masked;
  const methods = [...code.matchAll(/\bmethod\s*[:=]\s*§(\d+)/g)].map(([, index]) => stringAt(masked, index));
  const isSending =
    REQUESTS.test(code) || methods.some((method) => /^(post|put|patch|delete)$/i.test(method));
  if (!isSending) return [];
  const urls = strings.filter((text) => /^https?:\/\//.test(text));
  return requestEffects("request", urls, source, place);
}
