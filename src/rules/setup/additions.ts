// Brings one of an agent's files from what `setup` added last time to what is wanted now. To remove, want nothing.

import { parse as parseToml, TomlError } from "smol-toml";
import { fieldsOf, isObject } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import type { Addition, Blank, JsonEntry } from "../../model/setup.ts";
import { valueFor, withBlanksRestored, withEntry, withoutEntry } from "./json-edits.ts";

export interface FileEdit {
  /** Empty if nothing is left in the file. */
  text: string;
  /** What of it is ours. */
  added?: Addition;
  /** Something of the user's own that was left in the place of ours. */
  kept?: string;
}

type Of<Kind> = Extract<Addition, { kind: Kind }> | undefined;

const EMPTY_OBJECT = "{}\n";
/** An empty path with no text stands for the whole object, in a file that had none. */
const NO_OBJECT: Blank = { path: [] };

/** Throws if the file cannot be parsed. A missing file has the text "". */
export function edited(text: string, earlier: Addition | undefined, wanted: Addition | undefined): FileEdit {
  switch ((wanted ?? earlier)?.kind) {
    case "json":
      return editedJson(
        text,
        earlier?.kind === "json" ? earlier : undefined,
        wanted?.kind === "json" ? wanted : undefined,
      );
    case "toml":
      return editedToml(
        text,
        earlier?.kind === "toml" ? earlier : undefined,
        wanted?.kind === "toml" ? wanted : undefined,
      );
    default:
      return editedFile(
        text,
        earlier?.kind === "file" ? earlier : undefined,
        wanted?.kind === "file" ? wanted : undefined,
      );
  }
}

function editedJson(original: string, earlier: Of<"json">, wanted: Of<"json">): FileEdit {
  const isBlank = original.trim() === "";
  if (isBlank && !wanted) return { text: original };
  let text = isBlank ? original + EMPTY_OBJECT : original;
  const blanks = isBlank ? [NO_OBJECT] : [...(earlier?.blanks ?? [])];

  const isAmong = (entry: JsonEntry, entries: readonly JsonEntry[] = []): boolean =>
    entries.some((other) => JSON.stringify(other) === JSON.stringify(entry));
  for (const entry of earlier?.entries ?? [])
    if (!isAmong(entry, wanted?.entries)) text = withoutEntry(text, entry);
  if (!wanted) {
    text = withBlanksRestored(
      text,
      blanks.filter((blank) => !isNoObject(blank)),
    );
    return { text: blanks.some(isNoObject) ? text.replace(/^(\s*)\{\}\n?$/, "$1") : text };
  }

  const entries: JsonEntry[] = [];
  let kept: string | undefined;
  for (const entry of wanted.entries) {
    const present = valueFor(text, entry);
    if (present === undefined) {
      const added = withEntry(text, entry);
      text = added.text;
      blanks.push(...added.blanks);
    }
    // A permission that is there already is the user's own. Our very hook or server is ours, even with no receipt.
    const isOurOwn =
      isObject(entry.value) && (entry.isItem || JSON.stringify(present) === JSON.stringify(entry.value));
    if (present === undefined || isOurOwn || isAmong(entry, earlier?.entries)) entries.push(entry);
    else if (!entry.isItem) kept = entry.path.join(".");
  }
  return { text, added: { ...wanted, entries, blanks }, kept };
}

function isNoObject({ path, text }: Blank): boolean {
  return path.length === 0 && text === undefined;
}

const OUR_TABLE =
  /(?:\r?\n)?(?:# Added by `wikiskill setup`.*\r?\n)?^\[mcp_servers\.wikiskill\].*(?:\r?\n[\w-]+ *=.*)*(?:\r?\n)?/m;

function editedToml(original: string, earlier: Of<"toml">, wanted: Of<"toml">): FileEdit {
  const hasServer = "wikiskill" in fieldsOf(tomlOf(original).mcp_servers);
  const isOurs = earlier !== undefined || original.includes("# Added by `wikiskill setup`");
  if (hasServer && !isOurs) return { text: original, kept: wanted && "mcp_servers.wikiskill" };
  if (hasServer && earlier?.text === wanted?.text) return { text: original, added: wanted };

  // Where more follows our table, one line end stays between that and what came before.
  const lineEnd = original.includes("\r\n") ? "\r\n" : "\n";
  const rest = original.replace(OUR_TABLE, (table, at: number) => {
    const isBetween = at > 0 && at + table.length < original.length && original[at - 1] !== "\n";
    return isBetween ? lineEnd : "";
  });
  const text = wanted ? `${rest}${rest ? lineEnd : ""}${wanted.text.replaceAll("\n", lineEnd)}` : rest;
  tomlOf(text, "cannot take the table [mcp_servers.wikiskill] at its end");
  return { text, added: wanted };
}

function tomlOf(text: string, complaint = "is not valid TOML"): Record<string, unknown> {
  try {
    return parseToml(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's message quotes the file, which may hold tokens.
    throw invalidInput(error instanceof TomlError ? `${complaint} (line ${error.line})` : complaint);
  }
}

function editedFile(text: string, earlier: Of<"file">, wanted: Of<"file">): FileEdit {
  const isOurs = text === "" || text === earlier?.text || text === wanted?.text;
  return isOurs ? { text: wanted?.text ?? "", added: wanted } : { text, kept: "the whole file" };
}
