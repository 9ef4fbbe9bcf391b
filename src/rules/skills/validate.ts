import { Marked } from "marked";
import * as z from "zod";
import { stringOf } from "../../model/collections.ts";
import { messageOf, validate } from "../../model/errors.ts";
import { requiredText, skillName } from "../../model/fields.ts";
import { isPortablePath } from "../../model/layout.ts";
import { LIMITS, overLimit } from "../../model/limits.ts";
import { decodeText, figure, INVISIBLE, printable } from "../../model/text.ts";
import { parseDocument } from "../wiki/front-matter.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { isText, PROJECTS_FILE, projectsOfSkill, SKILL_FILE, type SkillFile, textOf } from "./files.ts";

const frontMatter = z.object({
  name: skillName,
  description: requiredText.max(LIMITS.skillDescriptionChars, {
    error: ({ input }) => overLimit(String(input).length, "characters", LIMITS.skillDescriptionChars),
  }),
});

/** GitHub shows it as a table, with any markup in it spelled out. */
const FRONT_MATTER = /^---\n\w[\s\S]*?\n---\n/;

/** What can be refused from names and sizes alone, before anything is read. */
export function layoutProblems(files: readonly { path: string; size: number }[]): string[] {
  const total = files.reduce((bytes, { size }) => bytes + size, 0);
  const folded = files.map(({ path }) => path.normalize("NFC").toLowerCase());
  if (files.length > LIMITS.skillFiles) return [overLimit(files.length, "files", LIMITS.skillFiles)];
  return [
    total > LIMITS.skillBytes && overLimit(total, "bytes", LIMITS.skillBytes),
    folded.some((path, i) => folded.some((other, j) => i !== j && `${other}/`.startsWith(`${path}/`))) &&
      "has two paths that clash where letter case is ignored",
    ...files.flatMap(({ path, size }) => [
      !isPortablePath(path) &&
        `${printable(path)} is hidden, leaves the folder, or is not a legal name on Windows`,
      size > LIMITS.supportFileBytes &&
        `${printable(path)} ${overLimit(size, "bytes", LIMITS.supportFileBytes)}`,
    ]),
  ].filter((problem) => problem !== false);
}

/** Why these files may not be a skill: by the Agent Skills format, DSH's limits, or what a reviewer cannot see. */
export function skillProblems(name: string, files: readonly SkillFile[]): string[] {
  const layout = layoutProblems(files.map(({ path, bytes }) => ({ path, size: bytes.length })));
  if (layout.length > 0) return layout;
  const text = textOf(files, SKILL_FILE);
  if (text === undefined) return [`has no ${SKILL_FILE} in UTF-8`];
  const isScoped = files.some(({ path }) => path === PROJECTS_FILE);
  const projects = projectsOfSkill(files);
  if (isScoped && (projects.length === 0 || projects.some((id) => !/^[0-9a-f]{12}$/.test(id))))
    return [`${PROJECTS_FILE} must list the ids that \`wikiskill config project\` prints`];
  return [...documentProblems(name, text), ...files.flatMap(hiddenText)];
}

export function skillWarnings(files: readonly SkillFile[]): string[] {
  const text = textOf(files, SKILL_FILE) ?? "";
  const size = Buffer.byteLength(text);
  return [
    withoutHostTags(text) !== text &&
      `${SKILL_FILE} holds a tag with which agents frame their own messages. Check that it only quotes one.`,
    size > LIMITS.skillWarningBytes &&
      `${SKILL_FILE} has ${figure(size)} bytes. Agents read it whole, so move detail into references/.`,
    descriptionLengthOf(files) > LIMITS.shortDescriptionChars &&
      `Its description has over ${LIMITS.shortDescriptionChars} characters. DSH shows its agents only that many.`,
  ].filter((warning) => warning !== false);
}

function descriptionLengthOf(files: readonly SkillFile[]): number {
  try {
    return stringOf(parseDocument(textOf(files, SKILL_FILE) ?? "").data.description)?.trim().length ?? 0;
  } catch {
    // `skillProblems` reports that.
    return 0;
  }
}

function documentProblems(name: string, text: string): string[] {
  if (text.length > LIMITS.skillFileChars) {
    return [`${SKILL_FILE} ${overLimit(text.length, "characters", LIMITS.skillFileChars)}`];
  }
  try {
    const { data, body } = parseDocument(text);
    const stated = validate(frontMatter, data).name;
    if (stated !== name) return [`${SKILL_FILE} is named ${stated}, unlike its folder`];
    return body.trim() ? [] : [`${SKILL_FILE} has no instructions`];
  } catch (error) {
    return [`${SKILL_FILE}: ${messageOf(error)}`];
  }
}

function hiddenText(file: SkillFile): string[] {
  const isMarkdown = /\.(md|markdown)$/i.test(file.path);
  if (!isText(file)) return isMarkdown ? [`${file.path} is not UTF-8 text`] : [];
  const text = decodeText(file.bytes);
  const [invisible] = text.match(INVISIBLE) ?? [];
  return [
    invisible !== undefined && `${file.path} holds the invisible character ${printable(invisible)}`,
    isMarkdown && hasHiddenComment(text) && `${file.path} holds a comment that GitHub would not show`,
  ].filter((problem) => problem !== false);
}

/** HTML comments, and link definitions that no link uses. In code, both are shown and so are fine. */
function hasHiddenComment(markdown: string): boolean {
  const marked = new Marked();
  const tokens = marked.lexer(markdown.replace(FRONT_MATTER, ""));
  const unusedTargets = new Set(Object.values(tokens.links).map(({ href }) => href));
  let hasComment = false;
  marked.walkTokens(tokens, (token) => {
    if (token.type === "html" && /<[!?]/.test(token.raw)) hasComment = true;
    if (token.type === "link" || token.type === "image") unusedTargets.delete(token.href);
  });
  return hasComment || unusedTargets.size > 0;
}
