// What a file's place says about it. Paths are absolute, with forward slashes.

import { posix } from "node:path";
import type { AgentName } from "../../model/agents.ts";

export type NoteFormat = "markdown" | "agent-rules" | "claude-memory" | "serena" | "memory-server";

/** The files of rules that agents load by themselves, and who loads each. */
export const RULE_FILES: Readonly<Record<string, readonly AgentName[]>> = {
  "CLAUDE.md": ["claude", "dsh"],
  "CLAUDE.local.md": ["claude"],
  "AGENTS.md": ["codex", "opencode", "dsh", "cursor"],
  "GEMINI.md": ["gemini"],
  ".cursorrules": ["cursor"],
};
/** The hidden folders of a project that hold knowledge. */
export const NOTE_FOLDERS = [".cursor/rules", ".claude/rules", ".serena/memories"];

const CLAUDE_MEMORY = /\/projects\/([^/]*-[^/]*)\/memory\//;

export interface Place {
  format: NoteFormat;
  loadedBy: readonly AgentName[];
  /** For rules: the folder whose work they govern. */
  governs?: string;
  /** For Claude Code's memory: its name for the project. */
  claudeProject?: string;
}

export function placeOf(path: string, home: string): Place {
  const name = posix.basename(path);
  // Rules in a hidden folder of the home are for all of the user's projects.
  const governed = (folder: string): string | undefined =>
    path.startsWith(`${home}/.`) && /^(\/\.[^/]+(\/opencode)?)?$/.test(folder.slice(home.length))
      ? undefined
      : folder;
  const [, project, agent] = /^(.*)\/\.(cursor|claude)\/rules\//.exec(path) ?? [];
  if (project !== undefined)
    return {
      format: "agent-rules",
      loadedBy: [agent === "cursor" ? "cursor" : "claude"],
      governs: governed(project),
    };
  const loadedBy = Object.entries(RULE_FILES).find(
    ([known]) => known.toLowerCase() === name.toLowerCase(),
  )?.[1];
  // `agents.md` in lower case may well be a note about agents.
  if (loadedBy && !/^[a-z]+\.md$/.test(name))
    return {
      format: "agent-rules",
      loadedBy,
      governs: governed(posix.dirname(path).replace(/\/\.claude$/, "")),
    };
  if (/\.mdc$/i.test(name))
    return { format: "agent-rules", loadedBy: ["cursor"], governs: posix.dirname(path) };
  if (/\.jsonl?$/i.test(name)) return { format: "memory-server", loadedBy: [] };
  const claudeProject = CLAUDE_MEMORY.exec(path)?.[1];
  if (claudeProject) return { format: "claude-memory", loadedBy: ["claude"], claudeProject };
  return { format: path.includes("/.serena/memories/") ? "serena" : "markdown", loadedBy: [] };
}

/** Claude Code names a project after its folder. */
export function claudeNameOf(folder: string): string {
  return folder.replace(/[^a-zA-Z0-9]/g, "-");
}

/** Whether its name alone shows that a file is one person's own. */
export function isPersonalName(path: string): boolean {
  return /\.local\.md$/i.test(path) || CLAUDE_MEMORY.test(path);
}
