import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Author } from "../git/commits.ts";
import { gitAsUser } from "../git/run.ts";
import { digest } from "../model/ids.ts";
import { LIMITS } from "../model/limits.ts";
import { repositoryName } from "../model/remote.ts";
import { run } from "./process.ts";

// What WikiSkill learns from the user's own set-up. It changes none of it.

type Env = NodeJS.ProcessEnv;

export interface Project {
  id: string;
  /** For this machine's settings. It is never recorded. */
  name: string;
  folder: string;
}

const GH_TIMEOUT_MS = 5000;
export const NO_EMAIL = "wikiskill@localhost";

export function homeOf(env: Env): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

export function expandPath(path: string, env: Env): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homeOf(env)));
}

export function dshHome(env: Env): string {
  return expandPath(env.DSH_HOME || "~/.dsh", env);
}

export function defaultRoot(env: Env): string {
  return expandPath(env.WIKISKILL_HOME || join(dshHome(env), "wikiskill"), env);
}

export function dshSkillDir(env: Env): string {
  return join(dshHome(env), "skills");
}

export function defaultSkillDir(env: Env): string {
  return expandPath(env.WIKISKILL_SKILLS_DIR || dshSkillDir(env), env);
}

async function askGit(env: Env, ...args: string[]): Promise<string> {
  const { code, stdout } = await gitAsUser(args, { env });
  return code === 0 ? stdout.toString().trim() : "";
}

/** The user's git identity, as it stands outside any project: a client's repository may have its own. */
export async function identify(env: Env, repoDir: string): Promise<Author> {
  const config = await askGit(env, "--git-dir", repoDir, "config", "--get-regexp", "^user\\.(name|email)$");
  const value = (key: string): string | undefined =>
    [...config.matchAll(new RegExp(`^user\\.${key} (.+)$`, "gm"))].at(-1)?.[1];
  const name = value("name") || env.GIT_AUTHOR_NAME || env.USER || env.USERNAME || "unknown";
  return {
    name: name.slice(0, LIMITS.labelChars),
    email: value("email") || env.GIT_AUTHOR_EMAIL || NO_EMAIL,
  };
}

/** A project is its git remote, so that two clones are one; failing that, its folder. */
export async function projectAt(folder: string, env: Env): Promise<Project> {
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

export async function findToken(env: Env, host: string): Promise<string | undefined> {
  const given = env.WIKISKILL_GITHUB_TOKEN || env.GH_TOKEN || env.GITHUB_TOKEN;
  if (given) return given.trim();
  const gh = await run("gh", ["auth", "token", "--hostname", host], { env, silenceMs: GH_TIMEOUT_MS }).catch(
    () => undefined,
  );
  return (gh?.code === 0 && gh.stdout.toString().trim()) || undefined;
}
