import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, succeed } from "./programs.js";

/** The commit of version 0.1.0, which released format 1. */
const RELEASE = "9bc0806";

/** Takes the released program out of this repository's history, and returns its folder. */
export async function releasedProgram(world) {
  const dir = join(world.dir, "released");
  mkdirSync(dir, { recursive: true });
  const env = { ...process.env, GIT_INDEX_FILE: join(dir, "index") };
  const paths = ["dist", "action", "package.json", "icon.svg"];
  await succeed("git", ["--work-tree", dir, "restore", "--source", RELEASE, "--", ...paths], {
    cwd: PROJECT,
    env,
  });
  return dir;
}
