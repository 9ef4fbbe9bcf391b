import { fieldsOf } from "../../model/collections.ts";
import { dayOf, digest } from "../../model/ids.ts";
import { patternPagePath } from "../../model/layout.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type Document, formatDocument, parseDocument } from "../wiki/front-matter.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { inline, paragraphs } from "../wiki/markdown.ts";
import {
  PURPOSE_FILE,
  SKILL_FILE,
  type SkillFile,
  textFile,
  textOf,
  withFile,
  withProjects,
} from "./files.ts";
import { descriptionOf, instructionsOf } from "./instructions.ts";

const PREFIX = "wikiskill-";
const PATTERN_KEY = "wikiskill-pattern";

/** What an agent or a person wrote. Whatever is missing is composed from the pattern. */
export interface Authored {
  description?: string;
  instructions?: string;
  frontMatter?: Document["data"];
  supportFiles?: SkillFile[];
  /** The ids of the projects that it is for. With none, it is for all. */
  projects?: readonly string[];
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
    description: authored.description ?? description ?? descriptionOf(pattern),
    ...otherKeys,
    metadata: { ...fieldsOf(metadata), [PATTERN_KEY]: pattern.id },
  };
  const composed =
    authored.instructions === undefined
      ? instructionsOf(pattern)
      : { body: authored.instructions, references: [] };
  const supportFiles = withProjects(
    [...(authored.supportFiles ?? []), ...composed.references],
    authored.projects ?? [],
  );
  const ownPurpose = textOf(supportFiles, PURPOSE_FILE);
  return [
    textFile(SKILL_FILE, formatDocument({ data, body: composed.body })),
    ...withFile(supportFiles, textFile(PURPOSE_FILE, ownPurpose ?? purposeOf(pattern))),
  ];
}

export function renameSkill(files: readonly SkillFile[], name: string): SkillFile[] {
  const { data, body } = parseDocument(textOf(files, SKILL_FILE) ?? "");
  return withFile(files, textFile(SKILL_FILE, formatDocument({ data: { ...data, name }, body })));
}

/** A pull request has to change a skill before its merge can prove it. */
export function markForRatification(files: readonly SkillFile[], tree: string): SkillFile[] {
  return withNote(files, `These files first reached the skills branch without review, as tree ${tree}.`);
}

export function markRestored(files: readonly SkillFile[], at: string): SkillFile[] {
  return withNote(files, `Restored from the archive on ${dayOf(at)}.`);
}

/** The pull request that asks a person to check their own skill has to change something too. */
export function markRevised(files: readonly SkillFile[], at: string): SkillFile[] {
  return withNote(
    files,
    `Its pattern was revised, and the skill was checked against that, on or after ${dayOf(at)}.`,
  );
}

function withNote(files: readonly SkillFile[], note: string): SkillFile[] {
  return withFile(files, textFile(PURPOSE_FILE, paragraphs(textOf(files, PURPOSE_FILE)?.trimEnd(), note)));
}

/** The pattern that a valid skill says it came from. People's own skills name none. */
export function citedPattern(files: readonly SkillFile[]): string | undefined {
  const cited = fieldsOf(parseDocument(textOf(files, SKILL_FILE) ?? "").data.metadata)[PATTERN_KEY];
  return typeof cited === "string" ? cited : undefined;
}

function purposeOf(pattern: Pattern): string {
  return paragraphs(
    "# Purpose",
    `This skill answers the pattern \`${pattern.id}\`: ${withoutHostTags(inline(pattern.title))}`,
    `Its records are listed in \`${patternPagePath(pattern.id)}\`. To withdraw the skill, revert the pull request ` +
      "that added it or run `wikiskill release rollback`; the pattern stays as it is.",
  );
}
