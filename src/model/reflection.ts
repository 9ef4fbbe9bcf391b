// A reflection is one run of the reviewer. None of this is ever shared. Its texts are redacted, and its paths start with `~`.
import * as z from "zod";
import { project } from "./project.ts";

/** Something that seems worth a lesson. */
const matter = z.object({
  kind: z.enum(["failure", "correction"]),
  /** The same whenever it recurs. */
  key: z.string(),
  /** The line that states the failure, or the person's words. */
  text: z.string(),
  /** In how many other sessions this machine has met it. */
  otherSessions: z.number().default(0),
});

/** One thing that happened in an agent's session. */
const moment = z.object({
  kind: z.enum(["user", "assistant", "call", "recorded", "turn-end"]),
  /** The root agent, or one of its sub-agents. */
  agent: z.string(),
  text: z.string(),
  /** What a call printed. */
  result: z.string().optional(),
  hasFailed: z.boolean().optional(),
  isEdit: z.boolean().optional(),
  /** The keys of the failures that it shows. */
  met: z.array(z.string()).optional(),
  /** A failure is raised by the call that gets past it. */
  raised: z.array(matter).optional(),
});

const route = z.object({ provider: z.string().optional(), model: z.string().optional() });

/** The session that some passages come from. Whatever the reviewer records has its origins. */
const source = z.object({
  cwd: z.string().default(""),
  otherFolders: z.array(z.string()).optional(),
  project: project.optional(),
  session: z.string().optional(),
  route: route.default({}),
  /** A hash of the variables with which its agent chose an account and a server. */
  account: z.string().optional(),
});

/** A line of a session's trail. `handedOver` says how many of its moments the reviewer has been given. */
export const trailRow = z.union([z.object({ moment, source }), z.object({ handedOver: z.number() })]);

/** What earlier releases kept in place of a trail. */
export const unreviewed = z.object({ transcript: z.string().default("") });

export const reflectionJob = source.extend({
  kind: z.enum(["review", "consolidation", "mined"]).default("review"),
  task: z.string().default(""),
  /** With none, the job is done whatever has been recorded since. */
  matters: z.array(matter).default([]),
  attempts: z.number().default(0),
  triedAt: z.number().default(0),
});

/** What the reviewer has done with its tools. */
const progress = z.object({
  calls: z.number().default(0),
  saved: z
    .array(z.object({ ids: z.array(z.string()), patternId: z.string().optional(), note: z.string() }))
    .default([]),
});

/** How the process that has started an agent and the server of that agent's tools tell each other of the job. */
export const assignment = progress.extend({
  job: reflectionJob.optional(),
  hasTools: z.boolean().default(false),
});

export const reflectionState = z.object({
  /** The model that DSH's self-test last passed on, or why it failed. */
  testedOn: z.string().optional(),
  problem: z.string().optional(),
  consolidatedAt: z.number().optional(),
  /** By agent: its last run, and why that failed. */
  lastRuns: z.record(z.string(), z.object({ at: z.string(), failure: z.string().optional() })).default({}),
  /** By local day. `counted` is the runs that count towards the daily limit. */
  used: z
    .record(z.string(), z.object({ runs: z.number(), counted: z.number(), tokens: z.number() }))
    .default({}),
  /** By a matter's key: how often the reviewer has been through it. */
  judged: z.record(z.string(), z.number()).default({}),
});

export type Matter = z.output<typeof matter>;
export type Moment = z.output<typeof moment>;
export type Route = z.output<typeof route>;
export type Source = z.output<typeof source>;
export type ReflectionJob = z.output<typeof reflectionJob>;
export type Progress = z.output<typeof progress>;
