// `mine --learn`: the reviewer reads how past sessions got past their commonest failures.

import type { HookedAgent } from "../../model/agents.ts";
import { distinct, sum } from "../../model/collections.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import type { Matter, Moment, Progress, ReflectionJob } from "../../model/reflection.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import { oneLine } from "../../model/text.ts";
import { tokensFor } from "../../rules/reflection/cost.ts";
import { passagesAbout } from "../../rules/reflection/passages.ts";
import { reviewTask } from "../../rules/reflection/prompts.ts";
import { observe } from "../../rules/session/observation.ts";
import { keptMoment, momentOfCall } from "../../rules/session/trajectory.ts";
import { isSwitchedOff } from "../../system/environment.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { Candidate, Occurrence } from "../mining/candidates.ts";
import { sourceOf } from "../sessions/trail.ts";
import { jobOf } from "./hand-over.ts";
import { headlessRunner, restrictable } from "./headless-reviewer.ts";
import { alone, reflect } from "./reflect.ts";

/** A review in the background may be under way. */
const LOCK_PATIENCE_MS = 120_000;
const LINE_CHARS = 400;

export interface LearningPlan {
  steps: { agent: HookedAgent; job: ReflectionJob; error: string }[];
  /** An estimate. */
  tokens: number;
  /** The candidates that a later run may take, and those that the reviewer has been through already. */
  left: number;
  judged: number;
  /** Those that were fixed only in agents in which the reviewer cannot run. */
  blocked: number;
  warnings: string[];
}

export interface Learned {
  ok: boolean;
  ids: string[];
  lessons: { patternId: string; title?: string; rootCause?: string; general?: string }[];
  /** What else it did, such as retracting a lesson. */
  changes: { ids: string[]; note: string }[];
  /** How many failures the reviewer has been through, and how many still wait. */
  reviewed: number;
  left: number;
  tokens: number;
  warnings: string[];
}

/** Takes the best candidates that were fixed. It calls no model. `model` replaces that of each transcript. */
export async function planLearning(
  machine: Needs<"options" | "settings" | "identity" | "state">,
  candidates: readonly Candidate[],
  { limit, model }: { limit: number; model?: string },
): Promise<LearningPlan> {
  if (isSwitchedOff(machine.options.env))
    throw new WikiSkillError("refused", "WIKISKILL_OFF is set, so nothing is learned in this run.");
  const { judged } = await machine.state.reflections.state.read();
  const fixed = candidates.filter(({ occurrences }) => occurrences.some(({ isFixed }) => isFixed));
  const open = fixed.filter(({ signature }) => !Object.hasOwn(judged, signature));
  const obstacles = new Map<HookedAgent, string>();
  for (const agent of distinct(open.flatMap(({ occurrences }) => occurrences.map((each) => each.agent))))
    await restrictable(agent, machine.options.env).catch((error: unknown) =>
      obstacles.set(agent, messageOf(error)),
    );

  const steps: LearningPlan["steps"] = [];
  let left = 0;
  let blocked = 0;
  for (const candidate of open) {
    const occurrence = candidate.occurrences.find(({ agent, isFixed }) => isFixed && !obstacles.has(agent));
    if (!occurrence) {
      blocked++;
      continue;
    }
    if (steps.length === limit) {
      left++;
      continue;
    }
    const job = await jobAbout(machine, candidate, { ...occurrence, model: model ?? occurrence.model });
    if (job) steps.push({ agent: occurrence.agent, job, error: candidate.error });
  }
  return {
    steps,
    tokens: sum(steps, ({ job }) => tokensFor(job.task.length)),
    left,
    judged: fixed.length - open.length,
    blocked,
    warnings: [...obstacles.values()].map((why) => `${why} Its transcripts go to no other agent.`),
  };
}

/** Each step is noted as it ends, so that a run which `stop` cuts short goes on from there the next time. */
export async function learn(machine: Machine, plan: LearningPlan, stop: AbortSignal): Promise<Learned> {
  await machine.store.create();
  const saved: Progress["saved"] = [];
  const failures = new Map<string, string>();
  let reviewed = 0;
  let tokens = 0;
  for (const [index, { agent, job, error }] of plan.steps.entries()) {
    const route = [agent, job.route.model].filter(Boolean).join(", on ");
    if (stop.aborted || failures.has(route)) continue;
    machine.progress(
      `Reviewing ${index + 1} of ${plan.steps.length} in ${agent}: ${oneLine(error).slice(0, 60)}`,
    );
    const runner = headlessRunner(machine, agent, stop);
    const reflection = await alone(
      machine,
      agent,
      () => reflect(machine, agent, runner, job, true),
      LOCK_PATIENCE_MS,
    );
    saved.push(...reflection.saved);
    tokens += reflection.tokens;
    if (reflection.ok) reviewed++;
    else if (!stop.aborted) failures.set(route, reflection.note);
  }

  const library = await machine.knowledge.library("all");
  const patterns = distinct(saved.map(({ patternId }) => patternId && library.find(patternId)?.id));
  return {
    ok: reviewed === plan.steps.length,
    ids: saved.flatMap(({ ids }) => ids),
    lessons: patterns.map((patternId) => {
      const { title, rootCause, general } = library.require(patternId);
      return { patternId, title, rootCause, general };
    }),
    changes: saved.filter(({ patternId }) => !patternId).map(({ ids, note }) => ({ ids, note })),
    reviewed,
    left: plan.left + plan.steps.length - reviewed,
    tokens,
    warnings: [...plan.warnings, ...[...failures].map(([route, note]) => `${route}: ${note}`)],
  };
}

/** Every word of it is from one session, since the candidate's own line may be another agent's or another project's. */
async function jobAbout(
  machine: Needs<"options" | "settings" | "identity">,
  { signature: key, sessions }: Candidate,
  occurrence: Occurrence,
): Promise<ReflectionJob | undefined> {
  const redact = (text: string): Promise<string> => machine.identity.redactor().text(text);
  const calls = (await occurrence.readPassage()).map((call) => ({ call, symptoms: observe(call).symptoms }));
  const first = calls[0]?.symptoms ?? [];
  const symptom = first.find((each) => each.key === key) ?? first[0];
  if (!symptom) return undefined;

  const text = (await redact(symptom.line)).slice(0, LINE_CHARS);
  const matter: Matter = { kind: "failure", key, text, otherSessions: sessions - 1 };
  const moments: Moment[] = [];
  for (const { call, symptoms } of calls) {
    const met = symptoms.filter((each) => each.key === symptom.key).map((each) => ({ ...each, key }));
    moments.push(await keptMoment(momentOfCall(ROOT_AGENT, call, met, []), redact, text));
  }
  const passages = passagesAbout(
    moments,
    [{ matter, at: moments.length - 1 }],
    machine.settings().maxTranscriptChars,
  );
  const source = await sourceOf(machine, {
    ...occurrence,
    host: occurrence.agent,
    program: occurrence.agent,
  });
  return jobOf(source, reviewTask(passages, [matter]), { kind: "mined", matters: [matter] });
}
