import type { Sharing } from "../../model/settings.ts";

/** All that decides whether a write may leave the machine. */
export interface Circumstances {
  /** `other`: the host is set up for another team than the one that this store has joined. */
  team: "none" | "joined" | "other";
  /** The setting of each project that the text comes from. */
  projects: readonly Sharing[];
  /** It names, quotes or answers something that the team does not have. */
  buildsOnLocal: boolean;
}

/** Where a write goes. `off` is nowhere. */
export type Placement =
  | { branch: "shared" }
  | { branch: "local"; reason: "no-team" | "other-team" | "local-project" | "builds-on-local" }
  | { branch: "off" };

/** The one rule for what leaves the machine. The most private circumstance decides. */
export function placementOf({ team, projects, buildsOnLocal }: Circumstances): Placement {
  if (projects.includes("off")) return { branch: "off" };
  if (team === "none") return { branch: "local", reason: "no-team" };
  // A request about the store's own skills holds no project's text, so it may still go to the store's team.
  if (team === "other" && projects.length > 0) return { branch: "local", reason: "other-team" };
  if (projects.includes("local")) return { branch: "local", reason: "local-project" };
  if (buildsOnLocal) return { branch: "local", reason: "builds-on-local" };
  return { branch: "shared" };
}
