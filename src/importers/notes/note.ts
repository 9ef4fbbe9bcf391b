import { posix } from "node:path";
import { distinct } from "../../model/collections.ts";
import { parseDate } from "../../model/dates.ts";
import { messageOf } from "../../model/errors.ts";
import { FILE_DATE, slugOf } from "../../model/ids.ts";
import { LIMITS } from "../../model/limits.ts";
import { fileOrGlob } from "../../model/paths.ts";
import type { Lesson } from "../../model/records.ts";
import { filesNamedIn } from "../../rules/search/files.ts";
import { plainText } from "../../rules/wiki/rich-text.ts";
import { excerptOf } from "./excerpt.ts";
import type { FrontMatter } from "./front-matter.ts";
import { isAgentsMemory, readFrontMatter, splitList } from "./front-matter.ts";
import type { Block, Section } from "./outline.ts";
import { blocksOf, LABEL_DEPTH, sectionsOf, withLabelsAsHeadings } from "./outline.ts";
import { methodOf, quotedFrom } from "./point.ts";
import { errorOf, PROBLEM } from "./quoted-error.ts";

export type NoteText = Pick<
  Lesson,
  | "kind"
  | "title"
  | "rootCause"
  | "general"
  | "errorDescription"
  | "when"
  | "details"
  | "files"
  | "commands"
  | "keywords"
>;

/** One lesson, as a file gave it. */
export interface Note {
  text: NoteText;
  /** For a rule: its text without what governs it. */
  ownWords?: string;
  /** The pattern id that it would like. */
  name: string;
  /** The date in its text, and failing that the one in its file's name. */
  writtenAt?: string;
  namedAt?: string;
}

export interface Reading {
  notes: Note[];
  warnings: string[];
  /** The passages of a file of rules that are no rule. */
  passedOver?: { text: string; reason: string }[];
  /** It is one of the notes that an agent keeps about its user and their work. */
  isPersonal?: boolean;
}

const CAUSE = [
  /^((the )?root ?causes?|(the )?causes?$|why it (happen|fail|broke)|根因|根本原因|原因)/,
  /^why (this|it) (works|matters)|^(why|rationale|reason|the trap|mechanism|failure mode)$/,
];
const WHEN = [/^(applies when|apply when|when$|when (to (apply|use)|applied)|trigger( conditions?)?$|适用)/];
const DATE_KEYS = ["date", "created", "created at", "last updated", "updated", "日期"];
const KEYWORD_KEYS = ["tags", "keywords", "aliases"];
const FILE_KEYS = ["files", "paths", "globs", "related files"];
const TITLE_PREFIX =
  /^(?:(?:key |root cause )?(?:learnings?|lessons?(?: learned)?|memory|notes?|pattern|decision|insight|til|gotcha|solution|post-?mortem|retro(?:spective)?|skill(?:-[\w-]+)?|经验|教训)(?: #?[\d-]+)? ?(?:[:：]| [-–—] ) *)+(?=\S)/i;

/** Reads a Markdown file as one lesson. The whole text is kept, and the short fields quote from it. */
export function readNote(path: string, text: string): Reading {
  const { fields, body, warning } = readFrontMatter(text);
  const blocks = withLabelsAsHeadings(blocksOf(body));
  const sections = [...sectionsOfFields(fields), ...sectionsOf(blocks)];
  const stem = posix.basename(path).replace(/\.\w+$/, "");
  const title = titleOf(fields, blocks, stem);
  const isPersonal = isAgentsMemory(fields);
  const opening = openingOf(blocks);
  const general =
    (isPersonal ? memoryRule(sections, opening) : undefined) ??
    methodOf(sections, withoutLabelled(opening)) ??
    excerptOf(opening);
  const rootCause = quotedFrom(sections, CAUSE);
  const errorDescription = errorOf(sections, blocks);
  const date = dateOf(sections);
  const note: Note = {
    name: slugOf(
      /^(readme|index|notes?|lessons?|\d*)$/i.test(stem) ? title : stem.replace(FILE_DATE, ""),
      title,
    ),
    writtenAt: date.at,
    namedAt: dateIn(FILE_DATE.exec(stem)?.[0]).at,
    text: {
      kind: errorDescription || sections.some(({ label }) => PROBLEM.test(label)) ? "failure" : "strategy",
      title,
      rootCause: rootCause === general ? undefined : rootCause,
      general,
      errorDescription,
      when: quotedFrom(sections, WHEN) ?? occasionIn(sections),
      details: text,
      files: listOrNothing([
        ...valuesOf(fields, FILE_KEYS).flatMap((each) => fileOrGlob(each) ?? []),
        ...filesNamedIn(body),
      ]),
      commands: listOrNothing(valuesOf(fields, ["commands"])),
      keywords: listOrNothing(valuesOf(fields, KEYWORD_KEYS)),
    },
  };
  return { notes: [note], warnings: distinct([warning, date.warning]), isPersonal };
}

export function valuesOf(fields: FrontMatter["fields"], keys: readonly string[]): string[] {
  return keys.flatMap((key) => fields.get(key) ?? []).flatMap(splitList);
}

export function listOrNothing(items: readonly string[]): string[] | undefined {
  const usable = distinct(items).filter((item) => item.length <= LIMITS.labelChars);
  return usable.length > 0 ? usable.slice(0, LIMITS.listItems) : undefined;
}

function sectionsOfFields(fields: FrontMatter["fields"]): Section[] {
  return [...fields].map(([label, values]) => {
    const text = values.length > 1 ? values.map((value) => `- ${value}`).join("\n") : values.join();
    return { heading: label, label, within: [], blocks: blocksOf(text) };
  });
}

/** Some notes put their title in a lower heading, but "Solution" is none. */
function isTitle(first: Block): boolean {
  return (
    first.type === "heading" &&
    (first.depth === 1 || (first.depth < LABEL_DEPTH && first.text.split(" ").length > 2))
  );
}

/** What comes after the title and before the first heading. */
function openingOf(blocks: readonly Block[]): Block[] {
  const [first] = blocks;
  const rest = blocks.slice(first && isTitle(first) ? 1 : 0);
  const end = rest.findIndex((block) => block.type === "heading" && block.depth < LABEL_DEPTH);
  return end === -1 ? rest : rest.slice(0, end);
}

/** Lines such as `**Issue:** #12` are sections of their own, and often only bookkeeping. */
function withoutLabelled(opening: readonly Block[]): Block[] {
  return opening.filter((block, index) => block.type !== "heading" && opening[index - 1]?.type !== "heading");
}

/** Claude Code's memories state a rule first, and later how to apply it. */
function memoryRule(sections: readonly Section[], opening: readonly Block[]): string | undefined {
  const rule = opening[0]?.type === "heading" ? undefined : excerptOf(opening);
  const whole = distinct([rule, quotedFrom(sections, [/^how to apply$/])]).join("\n\n");
  return rule && whole.length <= LIMITS.fieldChars ? whole : rule;
}

/** "Context" is often a story, and sometimes the occasion. */
function occasionIn(sections: readonly Section[]): string | undefined {
  const context = quotedFrom(sections, [/^context$/]);
  return context !== undefined &&
    context.length < 200 &&
    /^(when|before|after|during|any|while)\b/i.test(context)
    ? context
    : undefined;
}

function titleOf(fields: FrontMatter["fields"], blocks: readonly Block[], stem: string): string {
  const heading = blocks.find((block, index) =>
    index === 0 ? isTitle(block) : block.type === "heading" && block.depth === 1,
  );
  const name = fields.get("name")?.[0];
  // A name such as `no-db-mocks` is an id, and the description then reads better.
  const named = name?.includes(" ") ? name : name && (fields.get("description")?.[0] ?? name);
  const written = [fields.get("title")?.join(" "), heading?.text, named].find(
    (title) => title && title.length <= LIMITS.fieldChars,
  );
  const title = plainText(written ?? "")
    .replace(TITLE_PREFIX, "")
    .replace(/ \(\d+%\)$/, "");
  return title || stem.replace(FILE_DATE, "").replace(/[_-]+/g, " ").trim() || stem;
}

function dateOf(sections: readonly Section[]): { at?: string; warning?: string } {
  const [section] = DATE_KEYS.flatMap((key) =>
    sections.filter(({ label, blocks }) => label === key && blocks.length > 0),
  );
  return dateIn(section?.blocks[0]?.text);
}

function dateIn(written: string | undefined): { at?: string; warning?: string } {
  if (written === undefined) return {};
  try {
    // A remark often follows, as in "2026-01-06 (second review)".
    return { at: parseDate(/^\d{4}-\d\d-\d\d(?![T ]\d)/.exec(written)?.[0] ?? written.slice(0, 60)) };
  } catch (error) {
    return { warning: `${messageOf(error)}. It is imported without it` };
  }
}
