import type { Sharing } from "../../model/settings.ts";

/** All that decides whether a write may leave the machine. */
export interface Circumstances {
  /** `other`: the host is set up for another team than the one that this store has joined. */
  team: "none" | "joined" | "other" | "read-only";
  /** The setting of each project that the text comes from. */
  projects: readonly Sharing[];
  /** An agent wrote it, and nothing says in which project. It may be a private one. */
  isProjectUnknown: boolean;
  /** It names, quotes or answers something that the team does not have. */
  buildsOnLocal: boolean;
}

/** Where a write goes. `off` is nowhere. */
export type Placement =
  | { branch: "shared" }
  | {
      branch: "local";
      reason:
        | "no-team"
        | "read-only"
        | "other-team"
        | "local-project"
        | "unknown-project"
        | "builds-on-local";
    }
  | { branch: "off" };

/** The one rule for what leaves the machine. The most private circumstance decides. */
export function placementOf({ team, projects, isProjectUnknown, buildsOnLocal }: Circumstances): Placement {
  if (projects.includes("off")) return { branch: "off" };
  if (team === "none") return { branch: "local", reason: "no-team" };
  if (team === "read-only") return { branch: "local", reason: "read-only" };
  // A request about the store's own skills holds no project's text, so it may still go to the store's team.
  if (team === "other" && projects.length > 0) return { branch: "local", reason: "other-team" };
  if (projects.includes("local")) return { branch: "local", reason: "local-project" };
  if (isProjectUnknown) return { branch: "local", reason: "unknown-project" };
  if (buildsOnLocal) return { branch: "local", reason: "builds-on-local" };
  return { branch: "shared" };
}

/** What to tell a writer whose record stays here for a reason that they did not choose. */
export function placementNote(placement: Placement): string | undefined {
  if (placement.branch !== "local") return undefined;
  switch (placement.reason) {
    case "unknown-project":
      return "It stays on this machine, since its project is not known. Give the project's folder as workspaceId; `wikiskill share` sends this one.";
    case "read-only":
      return "It stays on this machine, which only reads from its team.";
    case "other-team":
      return "It stays on this machine, since this host is set to another team than the store has joined.";
    case "builds-on-local":
      return "That stays on this machine, like the records that it acts on.";
    default:
      return undefined;
  }
}
