import { posix } from "node:path";
import { Marked, type Token } from "marked";
import { messageOf } from "../model/errors.ts";
import { contentId, slugOf, UNDATED } from "../model/ids.ts";
import { LIMITS } from "../model/limits.ts";
import { parseDocument } from "../rules/wiki/front-matter.ts";
import { parseDate } from "./dates.ts";
import type { ImportedLesson, ImportResult } from "./imported.ts";

/** The headings and front matter keys that hold each field, best first. */
const SOURCES = {
  problem: [
    /^(symptoms?|errors?|error ?description|症状|现象|错误)/,
    /^((the )?problem|what happened|issue|问题)/,
  ],
  cause: [
    /^(root ?causes?|causes?\b|why it (happen|fail)|根因|根本原因|原因)/,
    /^why (this|it) (works|matters)|^why$/,
  ],
  method: [
    /^((the )?(solution\b|fix$|resolution$)|what to do|general$|解决|修复|方法)/,
    /^(guidance|decision|recommendation|lessons?\b|rule|建议|做法)/,
    /^(prevention|预防)/,
  ],
  when: [/^(applies when|when$|when to (apply|use)|适用)/],
};

const DATE_KEYS = ["date", "created", "created at", "last updated", "updated"];
const FILE_DATE = /^\d{4}-\d\d-\d\d/;

/** A labelled part of a document: a front matter value, a section, or a `**Label:** text` line. */
type Part = [label: string, text: string];

/** Reads any Markdown file as one lesson. The whole text is kept; the short fields quote from it. */
export function readMarkdownLesson(path: string, source: string): ImportResult {
  try {
    const text = source.trim();
    return text ? { path, lesson: lessonOf(path, text) } : { path, reason: "is empty" };
  } catch (error) {
    return { path, reason: messageOf(error) };
  }
}

function lessonOf(path: string, text: string): ImportedLesson["lesson"] {
  const { data, body } = parseDocument(text);
  const fields = new Map(Object.entries(data).map(([key, value]) => [labelOf(key), value]));
  const tokens = new Marked().lexer(body);
  const parts = [...fieldParts(fields), ...bodyParts(tokens)];
  const find = (labels: readonly RegExp[]): string | undefined =>
    labels
      .map((label) => parts.find(([name, found]) => label.test(name) && isQuotable(found))?.[1])
      .find(Boolean);

  const stem = posix.basename(path).replace(/\.\w+$/, "");
  const heading = tokens.find((token) => token.type === "heading" && token.depth === 1);
  const title =
    String(fields.get("title") ?? (heading && "text" in heading ? heading.text : "")).trim() || stem;
  const problem = find(SOURCES.problem);
  const written = DATE_KEYS.map((key) => fields.get(key)).find(Boolean) ?? find([/^(date|日期)$/]);
  const dated = written ? parseDate(written) : undefined;
  const fileDate = FILE_DATE.exec(stem)?.[0];
  return {
    id: contentId(dated ?? UNDATED, text.replace(/\s+/g, " ")),
    at: dated ?? (fileDate ? parseDate(fileDate) : UNDATED),
    patternId: slugOf(
      /^(readme|index|notes?|lessons?|\d*)$/i.test(stem) ? title : stem.replace(FILE_DATE, ""),
      title,
    ),
    kind: problem ? "failure" : "strategy",
    title,
    rootCause: find(SOURCES.cause),
    general: find(SOURCES.method),
    errorDescription: problem,
    when: find(SOURCES.when),
    transfer: "conditional",
    details: text,
    source: path,
    wikiInjected: false,
  };
}

function labelOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/[\s_*-]+/g, " ")
    .replace(/^[^\p{L}]+|[\s:：?]+$/gu, "");
}

/** A bare category such as `wrong_api` explains nothing, and a text past the limit stays in the details. */
function isQuotable(text: string): boolean {
  return text !== "" && text.length <= LIMITS.fieldChars && !/^[a-z]+(_[a-z]+)+$/.test(text);
}

function fieldParts(fields: ReadonlyMap<string, unknown>): Part[] {
  return [...fields].map(([label, value]) => [
    label,
    [value]
      .flat()
      .filter((item) => typeof item === "string")
      .join("\n"),
  ]);
}

function bodyParts(tokens: readonly Token[]): Part[] {
  return tokens.flatMap((token, index): Part[] => {
    if (token.type === "heading") {
      const after = tokens.slice(index + 1);
      const end = after.findIndex((next) => next.type === "heading" && next.depth <= token.depth);
      return [[labelOf(token.text), openingOf(end === -1 ? after : after.slice(0, end))]];
    }
    if (token.type !== "paragraph" && token.type !== "list") return [];
    const labelled = token.raw.matchAll(
      /^(?:[-*] +)?\**([\p{L} ]{2,20})\**[:：]\** *(.+(?:\n(?![-*]|[\p{L} ]{2,20}[:：]).+)*)/gmu,
    );
    return [...labelled].map(([, label = "", found = ""]) => [labelOf(label), found.trim()]);
  });
}

/** A section's first block, with the next one if the first only introduces it. */
function openingOf(section: readonly Token[]): string {
  const [first = "", second = ""] = section
    .filter(({ type }) => !["space", "heading", "hr", "html"].includes(type))
    .map((block) => (block.type === "code" ? block.text : block.raw).trim());
  return /[:：]\**$/.test(first) ? `${first}\n${second}`.trim() : first;
}
