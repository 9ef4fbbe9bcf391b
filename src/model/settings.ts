import * as z from "zod";
import { choice } from "./fields.ts";
import { branchName } from "./policy.ts";

export const sharing = choice("shared", "local", "off");
export type Sharing = z.output<typeof sharing>;

function wholeNumber(min: number, max: number, fallback: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(min).max(max).default(fallback);
}

function toggle(fallback: boolean): z.ZodDefault<z.ZodBoolean> {
  return z.boolean().default(fallback);
}

function words(fallback = ""): z.ZodDefault<z.ZodString> {
  return z.string().trim().max(2000).default(fallback);
}

/** What `wikiskill config set` may change. */
export const preferences = z.object({
  apiUrl: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("the forge's API, if it does not follow from the remote"),
  sharing: sharing
    .default("shared")
    .describe("shared, local or off, for projects with no setting of their own"),
  readOnly: toggle(false).describe("fetch the team's lessons and skills, and push nothing"),
  skillDirs: z.array(z.string().min(1)).default([]).describe("folders that skills are installed into"),
  trustProtectedBranch: z
    .boolean()
    .default(false)
    .describe("without a token, install what the skills branch holds"),
  networkTimeoutSeconds: wholeNumber(1, 3600, 60).describe("how long the remote or the API may stay silent"),
  syncSeconds: wholeNumber(1, 86_400, 300).describe("how often an agent's session syncs"),
  topN: wholeNumber(1, 20, 8).describe("most notes in the briefing"),
  maxIndexLines: wholeNumber(1, 50, 12).describe("most lines in the briefing"),
  briefBytes: wholeNumber(500, 50_000, 6000).describe("most bytes in the briefing"),
  p2MinCases: wholeNumber(1, 1000, 20).describe("gate without a remote: lessons"),
  p2MinScenes: wholeNumber(1, 1000, 3).describe("gate without a remote: distinct patterns"),
  p2MinRepeat: wholeNumber(1, 1000, 5).describe("gate without a remote: evidence for the pattern"),
  askAtTurnEnd: toggle(false).describe(
    "repeat an ignored ask to record at the turn's end; it costs a model call",
  ),
  reviewEnabled: toggle(false).describe("run the reviewer in DSH; it spends tokens"),
  reviewsPerDay: wholeNumber(0, 1000, 10).describe("most reviews in the background in a day"),
  announceLessons: toggle(true).describe("show you a line when a lesson has been recorded"),
  nudgeAfterToolIters: wholeNumber(0, 1000, 10).describe(
    "in DSH, also review after this many model steps, whatever happened",
  ),
  maxTranscriptChars: wholeNumber(1000, 400_000, 40_000).describe("most characters that one review reads"),
  reviewAgentProvider: words().describe("in DSH, the reviewer's provider, if not the session's"),
  reviewAgentModel: words().describe("in DSH, the reviewer's model, if not the session's"),
  reviewTimeoutMs: wholeNumber(1000, 3_600_000, 900_000).describe("how long one review may take"),
  consolidateEnabled: toggle(false).describe(
    "each week, have the reviewer curate lessons, and fold overlapping skills into one",
  ),
  autoRecord: toggle(false).describe("record a repeated failure from a template, as incomplete"),
  failThreshold: wholeNumber(2, 20, 2).describe("agent sessions in which a failure must recur"),
  playbookPath: words().describe("the playbook, from the project's folder; the plugin then tends it"),
  maxEntries: wholeNumber(1, 1000, 60).describe("most lessons in the playbook"),
  trackSessions: toggle(true).describe("leave a row of ids and counts for each agent session"),
  holdout: z.number().min(0).max(1).default(0).describe("share of sessions that get no briefing or recall"),
  evaluateCommand: words().describe("the shell command of the agent that evaluates, if not DSH"),
  evaluateSkillDir: words(".dsh/skills").describe("where in its home that agent finds skills"),
  selfProtection: toggle(true).describe("keep agents from changing the store or approving skills"),
  guardEnabled: toggle(false).describe("make agents declare deletes, pushes and publishing"),
  protectedPaths: z
    .array(z.string().min(1))
    .default([])
    .describe("more paths that the guard never lets be deleted"),
  declarationMinutes: wholeNumber(1, 1440, 30).describe("how long a declaration lasts"),
  claimMinutes: wholeNumber(1, 1440, 120).describe("how long a claim on a path lasts"),
});

/** The machine's settings, shared by every host. Keys of a newer WikiSkill are kept. */
export const settings = z.looseObject({
  ...preferences.shape,
  remote: z.string().optional(),
  skillsBranch: branchName.default("main"),
  /** The agents besides DSH whose tokens the reviewer may spend. A newer WikiSkill may know more of them. */
  reviewAgents: z.array(z.string()).default([]),
  /** Groups of project ids that a person has said are one project. */
  sameProjects: z.array(z.array(z.string())).default([]),
  projects: z
    .record(z.string(), z.object({ name: z.string(), folder: z.string().optional(), sharing }))
    .default({}),
});

export type Preferences = z.output<typeof preferences>;
export type Settings = z.output<typeof settings>;
