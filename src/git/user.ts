import { LIMITS } from "../model/limits.ts";
import type { Author } from "./commits.ts";
import { gitAsUser } from "./run.ts";

export const NO_EMAIL = "wikiskill@localhost";

export async function askGit(env: NodeJS.ProcessEnv, ...args: string[]): Promise<string> {
  const { code, stdout } = await gitAsUser(args, { env });
  return code === 0 ? stdout.toString().trim() : "";
}

/** The user's git identity, as it stands outside any project: a client's repository may have its own. */
export async function identify(env: NodeJS.ProcessEnv, repoDir: string): Promise<Author> {
  const config = await askGit(env, "--git-dir", repoDir, "config", "--get-regexp", "^user\\.(name|email)$");
  const value = (key: string): string | undefined =>
    [...config.matchAll(new RegExp(`^user\\.${key} (.+)$`, "gm"))].at(-1)?.[1];
  const name = value("name") || env.GIT_AUTHOR_NAME || env.USER || env.USERNAME || "unknown";
  return {
    name: name.slice(0, LIMITS.labelChars),
    email: value("email") || env.GIT_AUTHOR_EMAIL || NO_EMAIL,
  };
}
