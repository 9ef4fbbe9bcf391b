import { fieldsOf } from "../../model/collections.ts";
import { dayOf, digest } from "../../model/ids.ts";
import { patternPagePath } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";
import { oneLine } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Document, formatDocument, parseDocument } from "../wiki/front-matter.ts";
import { fenced, inline, paragraphs } from "../wiki/markdown.ts";
import { PURPOSE_FILE, SKILL_FILE, type SkillFile, textFile, textOf, withFile } from "./files.ts";

const PREFIX = "wikiskill-";
const PATTERN_KEY = "wikiskill-pattern";
const EXTRAS_SHOWN = 4;

/** What an agent or a person wrote. Whatever is missing is composed from the pattern. */
export interface Authored {
  description?: string;
  instructions?: string;
  frontMatter?: Document["data"];
  supportFiles?: SkillFile[];
}

/** The skill name for a pattern id, or for a name given with or without the prefix. */
export function skillNameFor(idOrName: string): string {
  const slug = idOrName
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
  const name = slug.startsWith(PREFIX) ? slug : PREFIX + slug;
  if (name.length <= LIMITS.skillNameChars) return name;
  return `${name.slice(0, LIMITS.skillNameChars - 9).replace(/-$/, "")}-${digest(name, 8)}`;
}

/** A skill's files. They hold no figures, since they are frozen and figures move. */
export function composeSkill(name: string, pattern: Pattern, authored: Authored = {}): SkillFile[] {
  const { name: _, description, metadata, ...otherKeys } = authored.frontMatter ?? {};
  const data = {
    name,
    description: authored.description ?? description ?? describe(pattern),
    ...otherKeys,
    metadata: { ...fieldsOf(metadata), [PATTERN_KEY]: pattern.id },
  };
  const supportFiles = authored.supportFiles ?? [];
  const ownPurpose = textOf(supportFiles, PURPOSE_FILE);
  return [
    textFile(SKILL_FILE, formatDocument({ data, body: authored.instructions ?? instruct(pattern) })),
    ...withFile(supportFiles, textFile(PURPOSE_FILE, ownPurpose ?? purposeOf(pattern))),
  ];
}

export function renameSkill(files: readonly SkillFile[], name: string): SkillFile[] {
  const { data, body } = parseDocument(textOf(files, SKILL_FILE) ?? "");
  return withFile(files, textFile(SKILL_FILE, formatDocument({ data: { ...data, name }, body })));
}

/** A pull request has to change a skill before its merge can prove it. */
export function markForReview(files: readonly SkillFile[], tree: string): SkillFile[] {
  return withNote(files, `These files first reached the skills branch without review, as tree ${tree}.`);
}

export function markRestored(files: readonly SkillFile[], at: string): SkillFile[] {
  return withNote(files, `Restored from the archive on ${dayOf(at)}.`);
}

function withNote(files: readonly SkillFile[], note: string): SkillFile[] {
  return withFile(files, textFile(PURPOSE_FILE, paragraphs(textOf(files, PURPOSE_FILE)?.trimEnd(), note)));
}

/** The pattern that a valid skill says it came from. People's own skills name none. */
export function citedPattern(files: readonly SkillFile[]): string | undefined {
  const cited = fieldsOf(parseDocument(textOf(files, SKILL_FILE) ?? "").data.metadata)[PATTERN_KEY];
  return typeof cited === "string" ? cited : undefined;
}

/** The longest of the candidates that fits: a description that is cut off misleads. */
function describe({ id, title, when, general = "" }: Pattern): string {
  const sentence = (text: string): string =>
    oneLine(text).replace(/(?<![.!?。！？])$/, /\p{Script=Han}\s*$/u.test(text) ? "。" : ".");
  const occasion = when ? `${sentence(title)} Use when: ${sentence(when)}` : sentence(title);
  const candidates = [`${occasion} ${sentence(general)}`, occasion, sentence(title)];
  return candidates.find((text) => text.length <= LIMITS.skillDescriptionChars) ?? `How to handle ${id}.`;
}

function instruct(pattern: Pattern): string {
  const list = (texts: readonly string[]): string =>
    texts
      .slice(0, EXTRAS_SHOWN)
      .map((text) => `- ${inline(text)}`)
      .join("\n");
  const [error] = pattern.errors;
  return paragraphs(
    `# ${inline(pattern.title)}`,
    pattern.when && `## When to use\n\n${inline(pattern.when)}`,
    "## What to do",
    inline(pattern.general ?? ""),
    list(pattern.otherMethods),
    "## Why",
    inline(pattern.rootCause ?? ""),
    list(pattern.otherCauses),
    error && `## How it shows\n\n${fenced(error)}`,
  );
}

function purposeOf(pattern: Pattern): string {
  return paragraphs(
    "# Purpose",
    `This skill answers the pattern \`${pattern.id}\`: ${inline(pattern.title)}`,
    `Its records are listed in \`${patternPagePath(pattern.id)}\`. To withdraw the skill, revert the pull request ` +
      "that added it or run `wikiskill release rollback`; the pattern stays as it is.",
  );
}
