import type { Sharing } from "../../model/settings.ts";

/** All that decides whether a write may leave the machine. */
export interface Circumstances {
  /** `other`: the host is set up for another team than the one that this store has joined. */
  team: "none" | "joined" | "other" | "read-only";
  /** The setting of each project that the text comes from, the writer's own first. */
  projects: readonly Sharing[];
  /** An agent wrote it, and nothing says in which project. It may be a private one. */
  isProjectUnknown: boolean;
  /** `personal`: one person's own notes. `inherited`: what a predecessor kept on this machine, with no team. `unseen`: a model wrote it from past transcripts. */
  nature: "work" | "personal" | "inherited" | "unseen";
  /** It names, quotes or answers something that the team does not have. */
  buildsOnLocal: boolean;
}

export type LocalReason =
  | "local-project"
  | "other-local-project"
  | "personal"
  | "unseen"
  | "unknown-project"
  | "no-team"
  | "read-only"
  | "other-team"
  | "builds-on-local";

/** Where a write goes. `off` is nowhere. */
export type Placement = { branch: "shared" } | { branch: "local"; reason: LocalReason } | { branch: "off" };

/** The one rule for what leaves the machine. The most private circumstance decides. */
export function placementOf(circumstances: Circumstances): Placement {
  if (circumstances.projects.includes("off")) return { branch: "off" };
  const reason = localReason(circumstances);
  return reason ? { branch: "local", reason } : { branch: "shared" };
}

/** What lies in the text comes first, since it still holds once the machine has a team to write to. */
function localReason(circumstances: Circumstances): LocalReason | undefined {
  const { team, projects, isProjectUnknown, nature, buildsOnLocal } = circumstances;
  if (projects[0] === "local") return "local-project";
  if (projects.includes("local")) return "other-local-project";
  if (nature === "personal" || nature === "unseen") return nature;
  if (isProjectUnknown) return "unknown-project";
  if (team === "none" || nature === "inherited") return "no-team";
  if (team === "read-only") return "read-only";
  // A request about the store's own skills holds no project's text, so it may still go to the store's team.
  if (team === "other" && projects.length > 0) return "other-team";
  return buildsOnLocal ? "builds-on-local" : undefined;
}

/** Whether a text stays here for what it is, and not for want of a team to take it. */
export function isPrivate(placement: Placement): boolean {
  const reasons: LocalReason[] = [
    "local-project",
    "other-local-project",
    "personal",
    "unseen",
    "unknown-project",
  ];
  return placement.branch === "off" || (placement.branch === "local" && reasons.includes(placement.reason));
}

const NOTES: Partial<Record<LocalReason, string>> = {
  "other-local-project":
    "It stays on this machine, since it also draws on a project that is set to local. A person can send it with `wikiskill share PATTERN`.",
  "unknown-project":
    "It stays on this machine, since its project is not known. Give the project's folder as workspaceId; `wikiskill share PATTERN` sends this one.",
  "read-only": "It stays on this machine, which only reads from its team.",
  "other-team": "It stays on this machine, since this host is set to another team than the store has joined.",
  "builds-on-local": "That stays on this machine, like the records that it acts on.",
};

/** What to tell a writer whose record stays here for a reason that they did not choose. */
export function placementNote(placement: Placement): string | undefined {
  return placement.branch === "local" ? NOTES[placement.reason] : undefined;
}
