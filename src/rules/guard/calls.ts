import { fieldsOf } from "../../model/collections.ts";
import { type Dialect, type Effect, type Place, pathOf, type Word, withHome } from "./effects.ts";
import { effectsOf } from "./programs.ts";
import { readScript } from "./shell.ts";

const LONGEST_COMMAND = 200_000;
const PATH_KEYS = ["file_path", "path", "filePath", "notebook_path", "destination", "source"];
const WRITING_TOOL = /(^|_)(write|edit|editor|create|append|insert|patch|replace|move|rename)(_|$)/;
const DELETING_TOOL = /(^|_)(delete|remove)_(file|dir|directory|folder)s?$/;

const PATCHED_FILE = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;

export interface Call {
  name: string;
  arguments: unknown;
  cwd: string;
}

/** What a tool call would do. The text that a tool writes, searches for or hands to a sub-agent is never read as a command. */
export function effectsOfCall(
  { name, arguments: given, cwd }: Call,
  env: Record<string, string | undefined>,
  home: string,
): Effect[] {
  const args = fieldsOf(given);
  const variables = Object.entries({ ...env, HOME: home }).map(([key, text = ""]): [string, Word[]] => [
    key,
    [{ text }],
  ]);
  const place: Place = {
    cwd: { text: cwd },
    home,
    variables: new Map(variables),
    depth: 0,
    read: readScript,
    run: effectsOf,
  };
  const at = (text: string): Word => pathOf({ text: withHome(text, home) }, place);
  const paths = PATH_KEYS.flatMap((key) => (typeof args[key] === "string" ? [at(args[key])] : []));

  if (/merge_pull_request$/.test(name) || (/pull_request_write$/.test(name) && args.method === "merge"))
    return [{ kind: "merge", cwd: "", words: [`${args.owner}/${args.repo}`] }];
  if (/(^|_)patch$/.test(name)) {
    const changes = [...String(args.command ?? args.patchText ?? args.input).matchAll(PATCHED_FILE)];
    if (changes.length > 0)
      return changes.map(([, verb, path = ""]) => ({
        kind: verb === "Delete File" ? "delete" : "write",
        path: at(path.trim()),
      }));
  }
  // Claude Code's tools have names such as NotebookEdit.
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();
  if (DELETING_TOOL.test(words)) return paths.map((path) => ({ kind: "delete", path }));
  if (WRITING_TOOL.test(words))
    return args.command === "view" ? [] : paths.map((path) => ({ kind: "write", path }));
  if (typeof args.command !== "string") return [];
  if (args.command.length > LONGEST_COMMAND) return [{ kind: "too-deep" }];
  const workdir = args.workdir ?? args.dir_path;
  if (typeof workdir === "string") place.cwd = at(workdir);
  return readScript(args.command, dialectOf(name), place);
}

function dialectOf(tool: string): Dialect {
  if (/pwsh|powershell/i.test(tool)) return "powershell";
  return tool === "cmd" ? "cmd" : "sh";
}
