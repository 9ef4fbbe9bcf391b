import { isUtf8 } from "node:buffer";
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
  return draft.files.map(({ path, content, encoding, executable = false }) => ({
    path,
    bytes: Buffer.from(content, encoding),
    executable,
  }));
}

export function freeze(files: readonly SkillFile[]): DraftFile[] {
  return files.map((file) => {
    const encoding = isText(file) ? undefined : "base64";
    return {
      path: file.path,
      content: file.bytes.toString(encoding),
      encoding,
      executable: file.executable || undefined,
    };
  });
}
