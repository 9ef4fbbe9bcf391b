import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, succeed } from "./programs.js";

/** The commits of the earlier releases. Both call themselves 0.1.0, and both have format 1. */
export const RELEASES = { first: "9bc0806", second: "d27a10a" };

/** Takes the released program out of this repository's history, and returns its folder. */
export async function releasedProgram(world, release = RELEASES.first) {
  const dir = join(world.dir, "released", release);
  mkdirSync(dir, { recursive: true });
  const env = { ...process.env, GIT_INDEX_FILE: join(dir, "index") };
  const paths = [
    "dist",
    "action",
    "package.json",
    "icon.svg",
    ...(release === RELEASES.first ? [] : ["skills"]),
  ];
  await succeed("git", ["--work-tree", dir, "restore", "--source", release, "--", ...paths], {
    cwd: PROJECT,
    env,
  });
  return dir;
}
