// Brings one of an agent's files, from whatever state it is in, to hold our entries once, or not at all.

import { itemsOf } from "../../model/collections.ts";
import type { ListItem, SettingsFile, TextFile, Trace, WantedFile } from "../../model/setup.ts";
import type { Document } from "./document.ts";
import { isSamePath } from "./document.ts";
import { complete, ourHooks, ourServers, SERVER_NAME, settleHooks, settleServer } from "./entries.ts";
import { JsonDocument } from "./json.ts";
import type { Surroundings } from "./launch.ts";
import { TomlDocument } from "./toml.ts";

export interface FileEdit {
  /** Empty if nothing is left in the file. */
  text: string;
  /** Something of the user's own that was left in the place of ours. */
  kept?: string;
}

export interface Addition extends FileEdit {
  trace: Trace;
  /** Of the file as it was: whether a hook, the server or the text was missing, and the paths that our entries started. */
  wasIncomplete: boolean;
  programs: string[];
}

/** Throws if the file cannot be parsed. A missing file has the text "". */
export function documentOf(kind: SettingsFile["kind"], text: string, trace?: Trace): Document {
  return kind === "json" ? new JsonDocument(text, trace?.blanks) : new TomlDocument(text);
}

export function withOurs(text: string, wanted: WantedFile, around: Surroundings, earlier?: Trace): Addition {
  if (wanted.kind === "file") return withOurText(text, wanted, earlier);
  const { kind, file, server, permissions = [], retired = [] } = wanted;
  const document = documentOf(kind, text, earlier);
  const hooks = ourHooks(document, around);
  const servers = server ? [...ourServers(document, server.under, around).values()] : [];
  const hadOurs = hooks.length + servers.length > 0;
  const lackedServer = server !== undefined && !servers.some((programs) => programs.length > 0);
  // A permission that was there before any entry of ours is the user's own.
  const isOurs = (item: ListItem): boolean => (earlier ? isTraced(item, earlier) : hadOurs);
  const entries = permissions.filter(
    (item) => isOurs(item) || !itemsOf(document.at(item.path)).includes(item.value),
  );

  complete(document, [], wanted.header ?? {});
  const missing = settleHooks(document, wanted, around);
  const isUsersServer = server !== undefined && !settleServer(document, server, around);
  for (const { path, value } of permissions) complete(document, path, [value]);
  for (const item of retired.filter(isOurs)) removeItem(document, item);

  return {
    text: document.text,
    kept: isUsersServer ? `${server.under}.${SERVER_NAME}` : undefined,
    trace: { kind, file, entries, blanks: document instanceof JsonDocument ? document.blanks : [] },
    wasIncomplete: missing.length > 0 || (lackedServer && !isUsersServer),
    programs: [...hooks.flatMap(({ programs }) => programs), ...servers.flat()],
  };
}

export function withoutOurs(
  text: string,
  wanted: WantedFile,
  around: Surroundings,
  earlier?: Trace,
): FileEdit {
  if (wanted.kind === "file") return withoutOurText(text, wanted, earlier);
  const { server, permissions = [], retired = [], header = {} } = wanted;
  const document = documentOf(wanted.kind, text, earlier);
  const before = document.text;

  settleHooks(document, { ...wanted, hooks: [] }, around);
  if (server)
    for (const name of ourServers(document, server.under, around).keys())
      document.remove([server.under, name]);
  const hadOurs = document.text !== before;
  for (const item of [...permissions, ...retired])
    if (earlier ? isTraced(item, earlier) : hadOurs) removeItem(document, item);

  // A file that we began goes whole, once it says nothing but its version.
  const isOnlyHeader = Object.keys(document.at([]) ?? {}).every((key) => key in header);
  const wasEmpty = !earlier || earlier.blanks.some(({ path }) => path.length === 0);
  if (hadOurs && isOnlyHeader && wasEmpty) for (const key of Object.keys(header)) document.remove([key]);
  return { text: document.text === before ? text : document.text };
}

function isTraced({ path, value }: ListItem, { entries }: Trace): boolean {
  return entries.some((entry) => entry.value === value && isSamePath(entry.path, path));
}

function removeItem(document: Document, { path, value }: ListItem): void {
  for (const [index, item] of [...itemsOf(document.at(path)).entries()].reverse())
    if (item === value) document.remove([...path, index]);
}

function withOurText(text: string, wanted: TextFile, earlier?: Trace): Addition {
  const { text: rest, kept } = withoutOurText(text, wanted, earlier);
  const isAsWanted = kept !== undefined || asLines(text).startsWith(asLines(wanted.text));
  return {
    text: isAsWanted ? text : wanted.text + rest,
    kept,
    trace: { kind: "file", file: wanted.file, entries: [], blanks: [], text: wanted.text },
    wasIncomplete: text.trim() === "",
    programs: [],
  };
}

function withoutOurText(text: string, { text: ours, ourPart }: TextFile, earlier?: Trace): FileEdit {
  if (["", ours, earlier?.text].some((known) => known !== undefined && asLines(known) === asLines(text)))
    return { text: "" };
  const rest = ourPart ? text.replace(ourPart, "") : text;
  if (rest === text) return { text, kept: "the whole file" };
  return { text: asLines(rest) === "" ? "" : rest };
}

/** The same however git or an editor has saved it. */
function asLines(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}
