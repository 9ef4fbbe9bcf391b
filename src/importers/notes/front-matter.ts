import { messageOf } from "../../model/errors.ts";
import { parseDocument } from "../../rules/wiki/front-matter.ts";

export interface FrontMatter {
  /** The values of each key as they were written, under the key's label. */
  fields: Map<string, string[]>;
  body: string;
  warning?: string;
}

const FENCED = /^---[ \t]*(?:ya?ml)?\n([\s\S]*?\n)??---[ \t]*(?:\n|$)/;
const KEY_LINE = /^\s*([\w-]+):(?:[ \t]+(.*))?$/;

/** One spelling for a heading or a key: `root_cause`, `**Root Cause:**` and `2. Root cause` are the same. */
export function labelOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_*`-]+/g, " ")
    .replace(/^[^\p{L}]+/u, "")
    .replace(/[ :：?]{1,9}$/, "");
}

/** Never fails. What is not valid YAML is read line by line, and what is no front matter stays in the body. */
export function readFrontMatter(text: string): FrontMatter {
  const [whole, head = ""] = FENCED.exec(text) ?? [];
  const lines = head.split("\n");
  if (whole === undefined || !lines.some((line) => KEY_LINE.test(line))) {
    const warning = text.startsWith("---")
      ? "it opens like front matter, but has none; all of it is read as text"
      : undefined;
    return { fields: new Map(), body: text, warning };
  }
  const body = text.slice(whole.length);
  const asWritten = fieldsByLine(lines);
  try {
    return { fields: fieldsOfYaml(parseDocument(whole).data, asWritten), body };
  } catch (error) {
    return { fields: asWritten, body, warning: `${messageOf(error)}, so it was read line by line` };
  }
}

/** YAML turns some values into dates, numbers or maps. Those are taken as they were written. */
function fieldsOfYaml(
  data: Record<string, unknown>,
  asWritten: FrontMatter["fields"],
): FrontMatter["fields"] {
  const fields = new Map(asWritten);
  for (const [key, value] of Object.entries(data)) {
    const values = [value].flat();
    if (values.every((each) => typeof each === "string"))
      fields.set(
        labelOf(key),
        values.map((each) => each.trim()),
      );
  }
  return fields;
}

function fieldsByLine(lines: readonly string[]): FrontMatter["fields"] {
  const fields = new Map<string, string[]>();
  let values: string[] = [];
  for (const line of lines) {
    const [, key, value = ""] = KEY_LINE.exec(line) ?? [];
    if (key === undefined) {
      if (line.trim()) values.push(unquoted(line.replace(/^\s*- /, "")));
      continue;
    }
    const isList = value.startsWith("[") && value.trimEnd().endsWith("]");
    const written = isList ? splitList(value.trim().slice(1, -1)) : [value];
    values = written.map(unquoted).filter((each) => !/^[|>]?-?$/.test(each));
    if (!fields.has(labelOf(key))) fields.set(labelOf(key), values);
  }
  return fields;
}

/** Splits at commas, except those inside a glob's braces. */
export function splitList(text: string): string[] {
  return text
    .split(/,(?![^{}]*\})/)
    .map(unquoted)
    .filter(Boolean);
}

function unquoted(text: string): string {
  return text.trim().replace(/^(["'])([^"']*)\1$/, "$2");
}

/** Whether it marks one of the notes that an agent keeps about its user. Only `user` says so with no `name` beside it. */
export function isAgentsMemory(fields: FrontMatter["fields"]): boolean {
  const types = (fields.get("type") ?? []).map(labelOf);
  return types.some(
    (type) => /^user\b/.test(type) || (fields.has("name") && /^(feedback|project|reference)$/.test(type)),
  );
}
