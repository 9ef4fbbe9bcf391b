import { isUtf8 } from "node:buffer";
import { distinct } from "../../model/collections.ts";
import { digest } from "../../model/ids.ts";
import type { Draft, DraftFile } from "../../model/ledger.ts";
import { decodeText } from "../../model/text.ts";

export const SKILL_FILE = "SKILL.md";
export const PURPOSE_FILE = "PURPOSE.md";

export interface SkillFile {
  path: string;
  bytes: Buffer;
  executable: boolean;
}

/** A skill's folder as it was read, and what kept any part of it from being read. */
export interface SkillFolder {
  files: SkillFile[];
  problems: string[];
}

export function textFile(path: string, text: string): SkillFile {
  return { path, bytes: Buffer.from(text), executable: false };
}

export function isText(file: SkillFile): boolean {
  return isUtf8(file.bytes) && !file.bytes.includes(0);
}

export function textOf(files: readonly SkillFile[], path: string): string | undefined {
  const file = files.find((candidate) => candidate.path === path);
  return file && isText(file) ? decodeText(file.bytes) : undefined;
}

export function withFile(files: readonly SkillFile[], file: SkillFile): SkillFile[] {
  return [file, ...files.filter(({ path }) => path !== file.path)];
}

export function sameFiles(a: readonly SkillFile[], b: readonly SkillFile[]): boolean {
  return a.length === b.length && a.every((x) => b.some((y) => x.path === y.path && x.bytes.equals(y.bytes)));
}

/** Differs whenever the files' git tree would. */
export function versionOf(files: readonly SkillFile[]): string {
  return digest(
    files
      .map(({ path, bytes, executable }) => `${path} ${executable} ${digest(bytes, 64)}`)
      .sort()
      .join("\n"),
    12,
  );
}

export function filesOf(draft: Draft): SkillFile[] {
  const files = draft.files.map(({ path, content, encoding, executable = false }) => ({
    path,
    bytes: Buffer.from(content, encoding),
    executable,
  }));
  return asInstalled(files);
}

export function freeze(files: readonly SkillFile[]): DraftFile[] {
  return asStored(files).map((file) => {
    const encoding = isText(file) ? undefined : "base64";
    return {
      path: file.path,
      content: file.bytes.toString(encoding),
      encoding,
      executable: file.executable || undefined,
    };
  });
}

/** The projects that a skill is for, one id a line. A skill without it is for every project. */
export const PROJECTS_FILE = "PROJECTS.txt";
/** In git, such a skill has this in place of its SKILL.md, so that nothing which ignores its projects can install it. */
const PROJECT_SKILL_FILE = "PROJECT-SKILL.md";

export function projectsOfSkill(files: readonly SkillFile[]): string[] {
  return textOf(files, PROJECTS_FILE)?.split(/\s+/).filter(Boolean) ?? [];
}

export function withProjects(files: readonly SkillFile[], projects: readonly string[]): SkillFile[] {
  return projects.length > 0
    ? withFile(files, textFile(PROJECTS_FILE, `${distinct(projects).join("\n")}\n`))
    : [...files];
}

export function asStored(files: readonly SkillFile[]): SkillFile[] {
  return withMainFile(files, SKILL_FILE, PROJECT_SKILL_FILE);
}

export function asInstalled(files: readonly SkillFile[]): SkillFile[] {
  return withMainFile(files, PROJECT_SKILL_FILE, SKILL_FILE);
}

function withMainFile(files: readonly SkillFile[], from: string, to: string): SkillFile[] {
  const mayRename = projectsOfSkill(files).length > 0 && files.every(({ path }) => path !== to);
  return files.map((file) => (mayRename && file.path === from ? { ...file, path: to } : file));
}
