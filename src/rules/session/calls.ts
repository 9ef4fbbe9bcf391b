import { distinct, fieldsOf, stringOf } from "../../model/collections.ts";
import type { ToolCall } from "../../model/session-events.ts";

const EDITOR = /edit|write|replace|patch|create|insert/i;
const PATCHED_FILE = /(?<=^\*\*\* (?:Add|Update) File: ).+$/gm;

/** What a call's name and arguments say of it. Every agent spells these few arguments in one of the same few ways. */
export function namedCall(tool: string, args: unknown): Omit<ToolCall, "outcome" | "output"> {
  const { command, patchText, file_path, filePath, notebook_path, path } = fieldsOf(args);
  const isEditor = EDITOR.test(tool);
  const text = stringOf(command ?? patchText);
  const opensPath = isEditor || /read|view/i.test(tool);
  const file = stringOf(file_path ?? filePath ?? notebook_path ?? (opensPath ? path : undefined));
  if (!isEditor) return { tool, command: text, files: distinct([file]), places: placesIn(tool, args) };
  // An editor's `command` is a patch, or a word such as "view".
  const files = distinct([file, ...(text?.match(PATCHED_FILE) ?? [])]);
  return { tool, files, isEdit: files.length > 0 && text !== "view", change: changeIn(args, text) };
}

function placesIn(tool: string, args: unknown): string[] | undefined {
  const { workdir, dir_path, cwd, path, absolute_path, paths, pattern } = fieldsOf(args);
  const glob = /glob/i.test(tool) ? pattern : undefined;
  const places = distinct([workdir, dir_path, cwd, path, absolute_path, paths, glob].flat().map(stringOf));
  return places.length > 0 ? places : undefined;
}

function changeIn(args: unknown, patch?: string): string | undefined {
  const { old_string, oldString, old_str, new_string, newString, new_str, content } = fieldsOf(args);
  const before = stringOf(old_string ?? oldString ?? old_str);
  const after = stringOf(new_string ?? newString ?? new_str ?? content);
  if (before !== undefined) return `--- before\n${before}\n+++ after\n${after ?? ""}`;
  return after ?? (patch?.includes("\n") ? patch : undefined);
}
