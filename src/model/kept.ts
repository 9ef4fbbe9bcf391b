import * as z from "zod";
import { project } from "./project.ts";

/** Why some entries stay on this machine. It is never shared. */
export const kept = z.object({
  ids: z.array(z.string()),
  /** `no-team`: nothing but the lack of a team, or of what they build on, holds them back. */
  reason: z.enum(["no-team", "private", "read-only", "other-team"]),
  /** For `other-team`: the team that they were meant for. */
  team: z.string().optional(),
  /** The projects that their text came from. One may be set to `local` later. */
  projects: z.array(project.pick({ id: true, folder: true })).default([]),
  buildsOnLocal: z.boolean().optional(),
});

export type Kept = z.output<typeof kept>;
