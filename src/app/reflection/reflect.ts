// The one way in which a job is run, whichever agent runs it.

import { accountOf } from "../../agents/profiles.ts";
import type { AgentName } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { DAY_MS } from "../../model/durations.ts";
import { codeOf } from "../../model/errors.ts";
import type { Progress, ReflectionJob } from "../../model/reflection.ts";
import { count, oneLine } from "../../model/text.ts";
import { tokensFor } from "../../rules/reflection/cost.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import type { JobFile } from "../../store/reflections.ts";
import type { Needs } from "../machine/machine.ts";
import { originOf } from "../machine/sharing.ts";
import { isReviewed } from "../sessions/trail.ts";
import { handOverMatters, opennessFor, reviewerOf } from "./hand-over.ts";
import { hasReachedLimit, noteRun } from "./spending.ts";

/** After this many, a job that spends tokens and fails is tried once a day. */
const PROMPT_ATTEMPTS = 3;
/** Long enough to outwait the lock of a process that was killed. */
const LOCK_PATIENCE_MS = 10_000;
const FAILURE_CHARS = 400;

export interface Run extends Progress {
  /** As the agent counts them, if it does. */
  tokens?: number;
  failure?: string;
  /** It may have spent tokens, though nothing shows it. */
  timedOut?: boolean;
}

/** Has an agent do a job. It may throw when its host is stopping, which costs the job no attempt. */
export type Runner = (job: ReflectionJob) => Promise<Run>;

export interface Reflection extends Pick<Progress, "saved"> {
  ok: boolean;
  tokens: number;
  note: string;
}

type Parts = Needs<"options" | "settings" | "identity" | "sharing" | "knowledge" | "state">;

/** Runs `work` while no other process has this agent review. Throws `busy` if one goes on doing so. */
export function alone<Result>(
  { state }: Needs<"state">,
  agent: AgentName,
  work: () => Promise<Result>,
  patienceMs = LOCK_PATIENCE_MS,
): Promise<Result> {
  return state.withLock(agent === "dsh" ? "reviewer" : `reviewer-${agent}`, work, patienceMs);
}

/** For `alone`'s callers that leave the work to the other process, which looks for more after each job. */
export function unlessBusy(error: unknown): undefined {
  if (codeOf(error) !== "busy") throw error;
  return undefined;
}

/** Works through an agent's queue, as far as the daily limit allows. A failure ends it, and the job waits for the next time. */
export async function workThroughQueue(
  machine: Parts,
  agent: AgentName,
  runner: Runner,
): Promise<Reflection[]> {
  const done: Reflection[] = [];
  while (isReviewed(machine, agent)) {
    await handOverMatters(machine, agent);
    const file = (await hasReachedLimit(machine)) ? undefined : await nextJob(machine, agent);
    if (!file) break;
    const reflection = await doQueued(machine, agent, runner, file);
    done.push(reflection);
    if (!reflection.ok) break;
  }
  return done;
}

export async function doQueued(
  machine: Parts,
  agent: AgentName,
  runner: Runner,
  file: JobFile,
  isAskedFor = false,
): Promise<Reflection> {
  const job = await file.read();
  const reflection = await reflect(machine, agent, runner, job, isAskedFor);
  if (reflection.ok) await machine.state.reflections.of(agent).remove(file);
  // A try that cost nothing, as when the agent is logged out, may be repeated at once.
  else
    await file.update(() => ({
      attempts: job.attempts + 1,
      triedAt: reflection.tokens > 0 ? Date.now() : 0,
    }));
  return reflection;
}

/** A run that a person has asked for does not count towards the daily limit. */
export async function reflect(
  machine: Parts,
  agent: AgentName,
  runner: Runner,
  job: ReflectionJob,
  isAskedFor: boolean,
): Promise<Reflection> {
  // Since it was queued, its project may have been switched off, or its lesson recorded.
  const caller = reviewerOf(machine, agent, job);
  const { branch } = await machine.sharing.placementFor(originOf(caller));
  const isSettled = job.matters.length > 0 && !job.matters.some(await opennessFor(machine, caller));
  if (branch === "off" || isSettled)
    return { ok: true, saved: [], tokens: 0, note: "Nothing is left to save." };

  const run = await runner(job);
  const { saved } = run;
  const failure = run.failure && bothEnds(await machine.identity.redactor().text(run.failure), FAILURE_CHARS);
  const hasSpent = !failure || run.calls > 0 || run.timedOut === true || Boolean(run.tokens);
  const tokens = run.tokens || (hasSpent ? tokensFor(job.task.length) : 0);
  await noteRun(machine, agent, job, {
    tokens,
    isCounted: hasSpent && !isAskedFor,
    failure: failure && oneLine(failure),
  });

  const done =
    saved.length > 0
      ? `Saved ${count(saved.length, "thing")}: ${saved.map(({ note }) => note).join(" ")}`
      : "Nothing to save.";
  const note = failure ? `The review failed: ${oneLine(failure)}` : done;
  machine.state.activity.append({
    kind: "review",
    ok: !failure,
    text: note,
    details: {
      job: job.kind,
      agent,
      saved: distinct(saved.map((each) => each.note)),
      attempt: job.attempts + 1,
      tokens,
    },
  });
  return { ok: !failure, saved, tokens, note };
}

/** One that keeps failing does not hold up the others, and none goes to another account than its session's. */
async function nextJob(
  { state, options }: Needs<"state" | "options">,
  agent: AgentName,
): Promise<JobFile | undefined> {
  const queue = state.reflections.of(agent);
  const ready: { file: JobFile; attempts: number }[] = [];
  for (const file of await queue.jobs()) {
    const job = await file.read().catch(() => undefined);
    if (!job?.task) {
      await queue.remove(file);
      continue;
    }
    const { attempts, triedAt, account } = job;
    const isResting = attempts >= PROMPT_ATTEMPTS && Date.now() - triedAt < DAY_MS;
    if (account === accountOf(agent, options.env) && !isResting) ready.push({ file, attempts });
  }
  return ready.sort((a, b) => a.attempts - b.attempts)[0]?.file;
}
