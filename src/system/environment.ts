import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";

// What WikiSkill learns from the user's own set-up. It changes none of it.

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

export function expandPath(path: string, env: NodeJS.ProcessEnv): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homeOf(env)));
}

/** For this run nothing is told, observed or recorded. The guard stays. */
export function isSwitchedOff(env: NodeJS.ProcessEnv): boolean {
  return /^(1|true|yes|on)$/i.test(env.WIKISKILL_OFF?.trim() ?? "");
}

export function dshHome(env: NodeJS.ProcessEnv): string {
  return expandPath(env.DSH_HOME || "~/.dsh", env);
}

export function defaultRoot(env: NodeJS.ProcessEnv): string {
  return expandPath(env.WIKISKILL_HOME || join(dshHome(env), "wikiskill"), env);
}

/** Whether `setup --cloud` has said that this machine may not outlast a session. */
export function isShortLived(env: NodeJS.ProcessEnv): boolean {
  return existsSync(shortLivedMark(env));
}

export function shortLivedMark(env: NodeJS.ProcessEnv): string {
  return join(defaultRoot(env), "short-lived");
}

export function dshSkillDir(env: NodeJS.ProcessEnv): string {
  return join(dshHome(env), "skills");
}

export function defaultSkillDir(env: NodeJS.ProcessEnv): string {
  return expandPath(env.WIKISKILL_SKILLS_DIR || dshSkillDir(env), env);
}

/** The reverse of `expandPath`. */
export function withTilde(text: string, env: NodeJS.ProcessEnv): string {
  const home = homeOf(env);
  return text === home ? "~" : text.replaceAll(`${home}${sep}`, `~${sep}`);
}
