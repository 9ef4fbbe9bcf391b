// The paths that a session names. Each may lie in another project, whose privacy the session then has.

import { distinct } from "../../model/collections.ts";
import type { ToolCall } from "../../model/session-events.ts";
import type { SimpleCommand } from "./commands.ts";

const MAY_BE_PATH = /^[^\n]{0,300}[\\/][^\n]{0,300}$/;
const ROOTED = /^([\\/~]|[a-z]:)/i;
const HOME = /^\$(HOME|\{HOME\})(?=$|[\\/])/;
const OPTION_NAME = /^-[\w-]+=/;

/** From the session's folder, or from `~`. `commands` are those of the call's own script. */
export function pathsNamedBy(
  { files = [], places = [] }: Pick<ToolCall, "files" | "places">,
  commands: readonly SimpleCommand[],
): string[] {
  const paths = [...files, ...places];
  let [folder] = places;
  const fromFolder = (path: string): string => (folder && !ROOTED.test(path) ? `${folder}/${path}` : path);
  for (const command of commands) {
    const moves = /^(cd|pushd)$/.test(command.program);
    const takesFolder = moves || command.args[0] === "-C";
    const named = valuesOf(command).filter((word) => takesFolder || MAY_BE_PATH.test(word));
    // A `cd` may have failed or ended with its subshell, so a path counts from both folders.
    paths.push(...named, ...named.map(fromFolder));
    if (moves) folder = fromFolder(named[0] ?? "~");
  }
  return distinct(paths);
}

/** An agent reads a file that is mentioned as `@path` with no tool call. */
export function pathsMentionedIn(request: string): string[] {
  return (request.match(/(?<=(?:^|\s)@)\S+/g) ?? []).filter((word) => MAY_BE_PATH.test(word));
}

function valuesOf({ args, words, redirectedFiles }: SimpleCommand): string[] {
  // A program that is named by its full path is an installed tool, and no project's work.
  const neighboursScripts = words.filter((word) => word.startsWith("../"));
  return [...args, ...redirectedFiles, ...neighboursScripts]
    .map((word) => word.replace(OPTION_NAME, "").replace(HOME, "~"))
    .filter((word) => !word.startsWith("-"));
}
