import { appendFile, mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import { decodeText } from "../model/text.ts";
import { readSource, writeDurably } from "../system/disk.ts";

// The files of dsh-wikiskill-experience, which the DSH plugin replaces.

export const OLD_PLUGIN = "dsh-wikiskill-experience";

export async function readOldFile(root: string, path: string): Promise<string | undefined> {
  const file = await readSource(root, path, LIMITS.entryBytes);
  return "bytes" in file ? decodeText(file.bytes, join(root, path)) : undefined;
}

/** Moves a flat skill file into the store, to make room for the same skill as a folder with its proof. */
export async function retireFlatSkill(skillDir: string, name: string, storeRoot: string): Promise<void> {
  const path = join(skillDir, `${name}.md`);
  await writeDurably(join(storeRoot, "adopted-skills", `${name}.md`), await readFile(path));
  await rm(path);
}

export async function appendToMirror(project: string, day: string, line: string): Promise<void> {
  const path = join(project, ".dsh", "experience", "raw", `${day}.jsonl`);
  await mkdir(dirname(path), { recursive: true });
  await appendFile(path, line);
}

export async function hasOldPlugin(profileDir: string): Promise<boolean> {
  return (await readOldFile(profileDir, "package.json"))?.includes(`"${OLD_PLUGIN}"`) ?? false;
}
