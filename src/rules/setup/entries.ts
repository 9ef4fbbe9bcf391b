// Finds our hooks and servers in a file of settings by what they are, and leaves one of each, or none.

import { isDeepStrictEqual } from "node:util";
import { fieldsOf, groupBy, isObject, itemsOf, maxBy, stringOf } from "../../model/collections.ts";
import type { Hook, SettingsFile } from "../../model/setup.ts";
import type { Document, Path } from "./document.ts";
import type { Surroundings } from "./launch.ts";
import { mendedLine, mendedWords, programsIn, wordsOfLine } from "./launch.ts";

type Fields = Record<string, unknown>;
type Server = NonNullable<SettingsFile["server"]>;

export const SERVER_NAME = "wikiskill";
/** The keys under which a handler may hold a command line. */
const LINE_KEYS = ["command", "bash", "powershell"];

interface FoundHook extends Hook {
  path: Path;
  /** The paths that it starts. */
  programs: string[];
}

export function ourHooks(document: Document, around: Surroundings): FoundHook[] {
  const found = (event: string, path: Path, handler: unknown, matcher: unknown): FoundHook[] => {
    const fields = fieldsOf(handler);
    const lines = LINE_KEYS.flatMap((key) => stringOf(fields[key]) ?? []);
    // Claude Code also takes a program and its arguments.
    const commands = Array.isArray(fields.args) ? [wordsOf(fields)] : lines.map(wordsOfLine);
    const programs = commands.flatMap((words) => programsIn(words, around) ?? []);
    const isOurs = programs.length > 0 || (fields.type === "mcp_tool" && fields.server === SERVER_NAME);
    return isOurs ? [{ event, path, handler: fields, matcher: stringOf(matcher), programs }] : [];
  };
  return Object.entries(fieldsOf(document.at(["hooks"]))).flatMap(([event, list]) =>
    itemsOf(list).flatMap((item, index) => {
      const { hooks, matcher } = fieldsOf(item);
      const path = ["hooks", event, index];
      return Array.isArray(hooks)
        ? hooks.flatMap((handler, inner) => found(event, [...path, "hooks", inner], handler, matcher))
        : found(event, path, item, matcher);
    }),
  );
}

/** Leaves one hook for each that is wanted, with what the user changed in it. Returns those that were missing. */
export function settleHooks(document: Document, wanted: SettingsFile, around: Surroundings): Hook[] {
  const hooks = wanted.hooks ?? [];
  const spare = new Set(ourHooks(document, around));
  const take = (event: string, likeness: (found: FoundHook) => number): FoundHook | undefined => {
    const best = maxBy(
      [...spare].filter((found) => found.event === event),
      likeness,
    );
    if (best) spare.delete(best);
    return best;
  };

  const missing: Hook[] = [];
  for (const hook of hooks) {
    const found = take(hook.event, (each) => likenessOf(each, hook));
    if (found) mendHook(document, found, hook, hooks, around);
    else missing.push(hook);
  }
  // The user may have given us one more event.
  const withLine = hooks.find(({ handler }) => handler.type !== "mcp_tool");
  for (const [event] of groupBy(spare, (found) => found.event)) {
    if (!withLine || hooks.some((hook) => hook.event === event)) continue;
    const found = take(event, (each) => likenessOf(each, withLine));
    if (found) mendHook(document, found, withLine, hooks, around);
  }

  for (const { event, matcher, handler } of missing) {
    const item = wanted.hasFlatHooks ? { matcher, ...handler } : { matcher, hooks: [handler] };
    document.set(["hooks", event, itemsOf(document.at(["hooks", event])).length], item);
  }
  for (const { path } of [...spare].reverse()) removeHook(document, path);
  return missing;
}

/** Of several, the one to keep is that with the wanted matcher, and then that to which the user added most. */
function likenessOf(found: FoundHook, wanted: Hook): number {
  const keys = Object.keys(found.handler).length;
  return Number(found.matcher === wanted.matcher) * 1000 + keys + wordCountOf(found.handler);
}

function wordCountOf(handler: Fields): number {
  return LINE_KEYS.flatMap((key) => wordsOfLine(stringOf(handler[key]) ?? "")).length;
}

function mendHook(
  document: Document,
  { path, handler }: FoundHook,
  wanted: Hook,
  all: readonly Hook[],
  around: Surroundings,
): void {
  const { type } = wanted.handler;
  const withLine = all.find((hook) => hook.handler.type !== "mcp_tool")?.handler ?? {};
  // A call of the server has no command line, which could hold what the user added to one.
  const keepsItsLine =
    handler.type !== "mcp_tool" &&
    (type !== "mcp_tool" || wordCountOf(handler) > wordCountOf(withLine) || "env" in handler);
  if (!keepsItsLine) {
    const { command, args, server, tool, input, ...users } = handler;
    const { timeout, ...ours } = wanted.handler;
    const mended = { ...wanted.handler, ...users, ...ours };
    if (!isDeepStrictEqual(structuredClone(handler), structuredClone(mended))) document.set(path, mended);
    return;
  }

  const model = type === "mcp_tool" ? withLine : wanted.handler;
  if (Array.isArray(handler.args)) mendWords(document, path, wordsOfLine(String(model.command)), around);
  else
    for (const key of LINE_KEYS) {
      const present = stringOf(handler[key]);
      const line = stringOf(model[key] ?? model.bash ?? model.command);
      if (present !== undefined && line !== undefined)
        change(document, [...path, key], mendedLine(present, line, around));
    }
  // An agent's own timeout is as good as ours.
  const { timeout, ...needed } = model;
  complete(document, path, needed);
}

function removeHook(document: Document, path: Path): void {
  const isAloneInGroup =
    path.at(-2) === "hooks" && path.length > 3 && itemsOf(document.at(path.slice(0, -1))).length === 1;
  document.remove(isAloneInGroup ? path.slice(0, -2) : path);
}

/** Our servers, under any name, each with the paths that it starts. */
export function ourServers(document: Document, under: string, around: Surroundings): Map<string, string[]> {
  const servers = new Map<string, string[]>();
  for (const [name, entry] of Object.entries(fieldsOf(document.at([under])))) {
    const { command, url, httpUrl, args } = fieldsOf(entry);
    // With no way to start it, it is what remains of ours.
    const isRemnant = name === SERVER_NAME && (command ?? url ?? httpUrl) === undefined;
    const words = command === "node" || args !== undefined ? wordsOf(fieldsOf(entry)) : [];
    const programs = isRemnant ? [] : programsIn(words, around);
    if (programs) servers.set(name, programs);
  }
  return servers;
}

/** Returns false if a server of the user's own has our name. */
export function settleServer(document: Document, { under, entry }: Server, around: Surroundings): boolean {
  const path = [under, SERVER_NAME];
  const [first] = ourServers(document, under, around).keys();
  // Hooks and permissions know the tools by the server's name.
  if (document.at(path) === undefined) {
    document.set(path, first === undefined ? entry : document.at([under, first]));
    if (first !== undefined) document.remove([under, first]);
  }

  const servers = ourServers(document, under, around);
  for (const [name, programs] of servers) {
    if (programs.length > 0) mendWords(document, [under, name], wordsOf(entry), around);
    else change(document, [under, name, "args"], entry.args);
  }
  const { command, args, ...rest } = entry;
  if (servers.has(SERVER_NAME)) complete(document, path, { command, ...rest });
  return servers.has(SERVER_NAME);
}

function wordsOf({ command, args }: Fields): string[] {
  return [command, ...itemsOf(args)].map(String);
}

function mendWords(document: Document, path: Path, wanted: readonly string[], around: Surroundings): void {
  const [command, ...args] = mendedWords(wordsOf(fieldsOf(document.at(path))), wanted, around);
  change(document, [...path, "command"], command);
  change(document, [...path, "args"], args);
}

function change(document: Document, path: Path, value: unknown): void {
  if (!isDeepStrictEqual(document.at(path), value)) document.set(path, value);
}

/** Adds the keys and the items that are missing, and changes nothing that is there. */
export function complete(document: Document, path: Path, wanted: unknown): void {
  const present = document.at(path);
  if (present === undefined || present === null) document.set(path, wanted);
  else if (isObject(wanted))
    for (const [key, value] of Object.entries(wanted)) complete(document, [...path, key], value);
  else if (Array.isArray(wanted)) {
    const absent = wanted.filter((item) => !itemsOf(present).includes(item));
    for (const [index, item] of absent.entries())
      document.set([...path, itemsOf(present).length + index], item);
  }
}
