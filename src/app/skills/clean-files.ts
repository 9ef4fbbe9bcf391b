import { WikiSkillError } from "../../model/errors.ts";
import { decodeText } from "../../model/text.ts";
import type { Redactor } from "../../rules/sharing/redact.ts";
import type { SkillFile } from "../../rules/skills/files.ts";
import { isText, SKILL_FILE } from "../../rules/skills/files.ts";

/** For files that an agent wrote. */
export async function redactFiles(files: readonly SkillFile[], redactor: Redactor): Promise<SkillFile[]> {
  const redacted: SkillFile[] = [];
  for (const file of files) {
    const isReadable = isText(file) || file.path === SKILL_FILE;
    redacted.push(
      isReadable
        ? { ...file, bytes: Buffer.from(await redactor.skillText(decodeText(file.bytes, file.path))) }
        : file,
    );
  }
  return redacted;
}

const OBJECTIONS_NAMED = 10;

/** For files that a person wrote. A script with a mark in it would be broken, so none is rewritten. */
export async function requireClean(files: readonly SkillFile[], redactor: Redactor): Promise<SkillFile[]> {
  const objections: string[] = [];
  const clean: SkillFile[] = [];
  for (const file of files) {
    const text = isText(file) || file.path === SKILL_FILE ? decodeText(file.bytes, file.path) : undefined;
    for (const { line, what } of text ? await redactor.objections(text) : [])
      objections.push(`${file.path}, line ${line}, holds ${what}`);
    clean.push(text === undefined ? file : { ...file, bytes: Buffer.from(text) });
  }
  if (objections.length === 0) return clean;
  const named = objections.slice(0, OBJECTIONS_NAMED).join("; ");
  throw new WikiSkillError(
    "refused",
    `Nothing was stored: ${named}. Put a variable, \`~\` or a stand-in such as <token> in its place.`,
  );
}
