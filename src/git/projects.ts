import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { digest } from "../model/ids.ts";
import type { Project } from "../model/project.ts";
import { repositoryName } from "../model/remote.ts";
import { askGit } from "./user.ts";

/** A project is its git remote, so that two clones are one; failing that, its folder. */
export async function projectAt(folder: string, env: NodeJS.ProcessEnv): Promise<Project> {
  const place = await realpath(folder).catch(() => undefined);
  const top = place && workTreeAround(place);
  const remotes = top
    ? await askGit(env, "-C", top, "config", "--local", "--get-regexp", "^remote\\..*\\.url$")
    : "";
  const url = (/^remote\.origin\.url (.+)$/m.exec(remotes) ?? /^\S+ (.+)$/m.exec(remotes))?.[1];
  const real = top ?? place ?? resolve(folder);
  const name = url ? repositoryName(url) : real;
  return { id: digest(name, 12), name: url ? name : basename(name), folder: real };
}

/** Looking is much quicker than starting git to ask. */
function workTreeAround(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : workTreeAround(dirname(folder));
}
