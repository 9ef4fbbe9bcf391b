// What a file's place says about it. Paths are absolute, with forward slashes.

import { posix } from "node:path";
import type { AgentName } from "../../model/agents.ts";

export type NoteFormat = "markdown" | "agent-rules" | "claude-memory" | "serena" | "memory-server";

/** The files of rules that agents load by themselves, and who loads each. */
export const RULE_FILES: Readonly<Record<string, readonly AgentName[]>> = {
  "CLAUDE.md": ["claude", "dsh"],
  "CLAUDE.local.md": ["claude"],
  "AGENTS.md": ["codex", "opencode", "dsh", "cursor", "copilot"],
  "GEMINI.md": ["gemini"],
  ".cursorrules": ["cursor"],
  ".clinerules": [],
  ".windsurfrules": [],
};
/** The places of rules in a project's hidden folders, each a file or a folder, and who loads them. */
export const RULE_PLACES: Readonly<Record<string, readonly AgentName[]>> = {
  ".claude/rules": ["claude"],
  ".claude/CLAUDE.md": ["claude", "dsh"],
  ".cursor/rules": ["cursor"],
  ".github/copilot-instructions.md": ["copilot"],
  ".github/instructions": ["copilot"],
  ".clinerules": [],
  ".windsurf/rules": [],
};
/** The hidden places of a project that hold knowledge. */
export const NOTE_PLACES = [...Object.keys(RULE_PLACES), ".serena/memories"];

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
  for (const [place, loadedBy] of Object.entries(RULE_PLACES)) {
    const at = `${path}/`.indexOf(`/${place}/`);
    if (at !== -1) return { format: "agent-rules", loadedBy, governs: governed(path.slice(0, at)) };
  }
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

/** Whether a search takes this file, though it is hidden or lies in a hidden folder. */
export function isHiddenNote(path: string): boolean {
  return /(^|\/)\.\w+rules$/.test(path) || NOTE_PLACES.some((place) => `/${path}/`.includes(`/${place}/`));
}
