import type { Dirent } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { LIMITS } from "../model/limits.ts";
import type { Traits } from "../rules/session/stacks.ts";
import { MANIFEST_FILE, traitsOf } from "../rules/session/stacks.ts";
import { readSource } from "./disk.ts";

const FOLDERS_READ = 40;
const MANIFESTS_READ = 6;
const NOT_ITS_OWN = /^(\.|node_modules$|vendor$|target$|dist$|build$|venv$|docs?$)/;

/** Looks at a project's top folder, and at the folders in it. */
export async function readTraits(folder: string): Promise<Traits> {
  const list = (dir: string): Promise<Dirent[]> =>
    readdir(join(folder, dir), { withFileTypes: true }).catch(() => []);
  const top = await list("");
  const inner = top
    .filter((entry) => entry.isDirectory() && !NOT_ITS_OWN.test(entry.name))
    .slice(0, FOLDERS_READ);
  const paths = top.map(({ name }) => name);
  for (const { name: dir } of inner)
    paths.push(...(await list(dir)).slice(0, 1000).map(({ name }) => join(dir, name)));

  const manifests: string[] = [];
  for (const path of paths.filter((each) => MANIFEST_FILE.test(basename(each))).slice(0, MANIFESTS_READ)) {
    const file = await readSource(folder, path, LIMITS.documentBytes);
    if ("bytes" in file) manifests.push(new TextDecoder().decode(file.bytes));
  }
  return traitsOf(
    paths.map((path) => basename(path)),
    manifests,
  );
}
