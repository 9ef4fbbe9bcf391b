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

export function codeEffects(source: string, place: Place, language?: "powershell"): Effect[] {
  const strings: string[] = [];
  const code = source.replace(language ? POWERSHELL_STRING_OR_COMMENT : STRING_OR_COMMENT, (token) =>
    /^["'`]/.test(token) ? `§${strings.push(token.replace(/^("""|'''|.)([\s\S]*)\1$/, "$2")) - 1}` : "",
  );
  const pathAt = (index: string | number): Word => {
    const text = withHome((strings[Number(index)] ?? "").replace(/\\+/g, "/"), place.home);
    return pathOf({ text: text.replace(/(^|\/)[^/]*[*?].*/s, "") || "." }, place);
  };
  const mentioned = [
    ...strings.flatMap((text, index) =>
      /^[^\s:]*\/\S*$/.test(text) && !text.startsWith("fs/") ? [pathAt(index)] : [],
    ),
    ...[...code.matchAll(LISTINGS)].map(([, index = ""]) => pathAt(index)),
  ];
  // As in `Path.home() / ".dsh" / "wikiskill"`.
  const underHome = /\bhome(dir)?\s*\(|HOME/.test(source)
    ? [
        pathOf(
          {
            text: [
              place.home,
              ...strings.slice(
                Math.max(
                  0,
                  strings.findIndex((text) => /^\/?\./.test(text)),
                ),
              ),
            ].join("/"),
          },
          place,
        ),
      ]
    : [];
  const vague = underHome.length > 0 ? underHome : mentioned.length > 0 ? mentioned : [place.cwd];

  const deletes = [...code.matchAll(language ? DOTNET_DELETES : DELETES)].map(
    ([, index]): Effect =>
      index === undefined
        ? { kind: "bulk", scopes: vague }
        : {
            kind: "bulk",
            scopes: [pathAt(index)],
            whole: /[*?]/.test(strings[Number(index)] ?? "") ? undefined : {},
          },
  );
  const opensToWrite = [...code.matchAll(OPENS)].some((match) =>
    match.slice(1).some((index) => /^[wax>]\W?[bt+]?$/.test(strings[Number(index)] ?? "")),
  );
  const writes =
    WRITES.test(code) || opensToWrite
      ? [...mentioned, ...underHome].map((path): Effect => ({ kind: "write", path }))
      : [];
  if (language) return [...deletes, ...writes];

  const spawned = [...code.matchAll(SPAWNS)].flatMap(([, list = ""]) => {
    const texts = (list.match(/\d+/g) ?? []).map((index) => strings[Number(index)] ?? "");
    return texts.length > 1
      ? place.run({ words: texts.map((text) => ({ text })) }, place)
      : place.read(texts[0] ?? "", "sh", place);
  });
  const methods = [...code.matchAll(/\bmethod\s*[:=]\s*§(\d+)/g)].map(
    ([, index]) => strings[Number(index)] ?? "",
  );
  const isSending =
    REQUESTS.test(code) || methods.some((method) => /^(post|put|patch|delete)$/i.test(method));
  const sent = isSending
    ? requestEffects(
        "request",
        strings.filter((text) => /^https?:\/\//.test(text)),
        source,
        place,
      )
    : [];
  return [...deletes, ...writes, ...spawned, ...sent];
}
