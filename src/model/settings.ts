import * as z from "zod";
import { choice } from "./fields.ts";
import { branchName } from "./policy.ts";

export const sharing = choice("shared", "local", "off");
export type Sharing = z.output<typeof sharing>;

function wholeNumber(min: number, max: number, fallback: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(min).max(max).default(fallback);
}

/** What `wikiskill config set` may change. */
export const preferences = z.object({
  apiUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("GitHub's API, if it does not follow from the remote"),
  sharing: sharing
    .default("shared")
    .describe("shared, local or off, for projects with no setting of their own"),
  skillDirs: z.array(z.string().min(1)).default([]).describe("folders that skills are installed into"),
  trustProtectedBranch: z
    .boolean()
    .default(false)
    .describe("without a token, install what the skills branch holds"),
  networkTimeoutSeconds: wholeNumber(1, 3600, 60).describe("how long the remote or the API may stay silent"),
  syncSeconds: wholeNumber(1, 86_400, 300).describe("how often the plugin and the MCP server sync"),
  topN: wholeNumber(1, 20, 8).describe("most notes in the briefing"),
  maxIndexLines: wholeNumber(1, 50, 12).describe("most lines in the briefing"),
  briefBytes: wholeNumber(500, 50_000, 6000).describe("most bytes in the briefing"),
  p2MinCases: wholeNumber(1, 1000, 20).describe("gate without a remote: lessons"),
  p2MinScenes: wholeNumber(1, 1000, 3).describe("gate without a remote: distinct patterns"),
  p2MinRepeat: wholeNumber(1, 1000, 5).describe("gate without a remote: evidence for the pattern"),
});

/** The machine's settings, shared by every host. Keys of a newer WikiSkill are kept. */
export const settings = z.looseObject({
  ...preferences.shape,
  remote: z.string().optional(),
  skillsBranch: branchName.default("main"),
  projects: z.record(z.string(), z.object({ name: z.string(), sharing })).default({}),
});

export type Preferences = z.output<typeof preferences>;
export type Settings = z.output<typeof settings>;

/** The most private of the projects' settings. */
export function sharingOf(current: Settings, projects: readonly string[]): Sharing {
  const modes = projects.map((id) => current.projects[id]?.sharing ?? current.sharing);
  return modes.includes("off") ? "off" : modes.includes("local") ? "local" : "shared";
}
