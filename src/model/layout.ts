import { digest } from "./ids.ts";

/** Where things live in an experience repository. */
export const PATHS = {
  knowledge: "knowledge",
  manifest: "knowledge/manifest.json",
  raw: "knowledge/raw",
  ledger: "knowledge/ledger",
  usage: "knowledge/usage",
  /** What the forge has told the bot about rule changes. No machine reads it. */
  botMemory: "knowledge/rule-merges.json",
  skills: "skills",
  archive: "archive",
  cases: ".github/wikiskill/cases",
  evaluationWorkflow: ".github/workflows/wikiskill-evaluate.yml",
  rules: ".github/wikiskill",
  policy: ".github/wikiskill/policy.json",
  rubric: ".github/wikiskill/rubric.md",
  purged: ".github/wikiskill/purged",
  workflow: ".github/workflows/wikiskill.yml",
  giteaWorkflow: ".gitea/workflows/wikiskill.yml",
  action: ".github/actions/wikiskill",
  actionVersion: ".github/actions/wikiskill/VERSION",
} as const;

/** All that a machine or the bot pushes without review, as a branch rule names it. */
export const RECORDS_PATTERN = "knowledge/**";

/** The folders whose files are written once and never change. */
export const ENTRY_FOLDERS = [PATHS.raw, PATHS.ledger, PATHS.usage];

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

export function patternPagePath(patternId: string): string {
  const name = WINDOWS_DEVICE.test(patternId) ? `_${patternId}` : patternId;
  return `knowledge/patterns/${digest(patternId, 2)}/${name}.md`;
}

/** Whether the compiler owns this path, and so may replace or delete it. */
export function isDerived(path: string): boolean {
  return /^knowledge\/(manifest\.json|(index|stats|skill-impact|logs(-\d{4}-\d\d)?)(\+\d+)?\.md|index\/([0-9a-f]{12}|several|projects)(\/on-[a-z0-9-]+)?(\+\d+)?\.md|patterns\/[0-9a-f]{2}\/[^/]+\.md)$/.test(
    path,
  );
}

export function skillFolder(name: string): string {
  return `${PATHS.skills}/${name}`;
}

/** What is left of an archived skill. It is no SKILL.md, so no installer offers it. */
export function archiveNote(name: string): string {
  return `${PATHS.archive}/${name}.md`;
}

/** Whether a relative path is legal on Windows too, and stays inside its folder. */
export function isPortablePath(path: string): boolean {
  return path
    .split("/")
    .every(
      (part) => /^[^.\p{C}<>:"\\|?*][^\p{C}<>:"\\|?*]*(?<![. ])$/u.test(part) && !WINDOWS_DEVICE.test(part),
    );
}

/** `shared` goes to the team; `local` never leaves this machine. */
export type Branch = "local" | "shared";
