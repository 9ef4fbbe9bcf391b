import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import type { HookedAgent } from "../model/agents.ts";

// What WikiSkill learns from the user's own set-up. It changes none of it.

export function homeOf(env: NodeJS.ProcessEnv): string {
  return (process.platform === "win32" ? env.USERPROFILE : env.HOME) || homedir();
}

export function expandPath(path: string, env: NodeJS.ProcessEnv): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homeOf(env)));
}

export function dshHome(env: NodeJS.ProcessEnv): string {
  return expandPath(env.DSH_HOME || "~/.dsh", env);
}

export function defaultRoot(env: NodeJS.ProcessEnv): string {
  return expandPath(env.WIKISKILL_HOME || join(dshHome(env), "wikiskill"), env);
}

export function dshSkillDir(env: NodeJS.ProcessEnv): string {
  return join(dshHome(env), "skills");
}

export function defaultSkillDir(env: NodeJS.ProcessEnv): string {
  return expandPath(env.WIKISKILL_SKILLS_DIR || dshSkillDir(env), env);
}

/** The folder of an agent's own settings. */
export function agentHome(agent: HookedAgent, env: NodeJS.ProcessEnv): string {
  const folders = {
    claude: env.CLAUDE_CONFIG_DIR || "~/.claude",
    codex: env.CODEX_HOME || "~/.codex",
    gemini: join(env.GEMINI_CLI_HOME || "~", ".gemini"),
    opencode: join(env.XDG_CONFIG_HOME || "~/.config", "opencode"),
  };
  return expandPath(folders[agent], env);
}

/** All but Claude Code share one folder of skills. */
export function agentSkillDir(agent: HookedAgent, env: NodeJS.ProcessEnv): string {
  return agent === "claude" ? join(agentHome(agent, env), "skills") : expandPath("~/.agents/skills", env);
}

/** The reverse of `expandPath`. */
export function withTilde(text: string, env: NodeJS.ProcessEnv): string {
  const home = homeOf(env);
  return text === home ? "~" : text.replaceAll(`${home}${sep}`, `~${sep}`);
}
