// Runs the reviewer inside DSH, which can start an agent in its own process.

import { join } from "node:path";
import { distinct } from "../../model/collections.ts";
import { DAY_MS } from "../../model/durations.ts";
import { messageOf } from "../../model/errors.ts";
import type { Progress, ReflectionJob, Route } from "../../model/reflection.ts";
import {
  consolidationTask,
  curationTask,
  REVIEWER_ROLE,
  SELF_TEST_TASK,
} from "../../rules/reflection/prompts.ts";
import type { JobFile } from "../../store/reflections.ts";
import { readText } from "../lessons/submissions.ts";
import type { Caller } from "../machine/caller.ts";
import { originOf } from "../machine/sharing.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { inTrailOrder, isReviewed, saveMoment, sourceOf } from "../sessions/trail.ts";
import { handOverEverything, handOverMatters, jobOf, reviewerOf } from "./hand-over.ts";
import type { Run } from "./reflect.ts";
import { alone, doQueued, unlessBusy, workThroughQueue } from "./reflect.ts";
import type { ReviewerTool } from "./reviewer-tools.ts";
import { MOST_TOOL_CALLS, reviewerTools } from "./reviewer-tools.ts";

const CONSOLIDATE_EVERY_MS = 7 * DAY_MS;

export interface AgentRun {
  role: string;
  task: string;
  cwd: string;
  parentSession?: string;
  route: Route;
  tools: readonly ReviewerTool[];
  signal: AbortSignal;
}

/** The host runs an agent that has these tools and no others, and throws if its turn does not complete. */
export type RunAgent = (run: AgentRun) => Promise<void>;

export interface Reflected {
  ok: boolean;
  /** What the reviewer recorded, corrected or drafted. */
  saved: string[];
  note: string;
}

export class HostedReviewer {
  readonly #runtime: Runtime;
  readonly #runAgent: RunAgent;
  #working: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime, runAgent: RunAgent) {
    this.#runtime = runtime;
    this.#runAgent = runAgent;
  }

  /** Queues what the turn leaves for the reviewer, before a headless run can exit, and starts on it. */
  async afterTurn(session: AgentSession, wasCompleted: boolean): Promise<void> {
    const { machine, settings } = this.#runtime;
    if (!isReviewed(machine, "dsh")) return;
    const trail = machine.state.reflections.of("dsh").trailOf(session.id);
    await inTrailOrder(session, async () => {
      const steps = settings.nudgeAfterToolIters;
      if (wasCompleted && steps > 0) await handOverEverything(machine, "dsh", trail, steps);
      await handOverMatters(machine, "dsh");
    });
    this.resume(session);
  }

  /** Starts on whatever waits: the self-test, jobs that an exit cut short, a consolidation. Nobody waits for it. */
  resume({ caller }: AgentSession): void {
    const { machine } = this.#runtime;
    if (!isReviewed(machine, "dsh")) return;
    void this.#inTurn(async () => {
      if (!(await this.#passesSelfTest(caller))) return;
      await this.#queueConsolidation(caller);
      await workThroughQueue(machine, "dsh", (job) => this.#run(job));
      await machine.state.reflections.of("dsh").clearAway();
    });
  }

  /** Reviews all that is new in the session now, whether or not any of it seems worth a lesson. */
  async reflect(session: AgentSession): Promise<Reflected> {
    const { machine } = this.#runtime;
    const queueAll = async (): Promise<JobFile | undefined> => {
      for (const moment of session.recent?.splice(0) ?? []) await saveMoment(session, moment);
      return handOverEverything(machine, "dsh", machine.state.reflections.of("dsh").trailOf(session.id), 0);
    };
    const reflected = await this.#inTurn(async (): Promise<Reflected> => {
      const file = await inTrailOrder(session, queueAll);
      if (!file) return { ok: true, saved: [], note: "There is nothing new to review." };
      const { ok, saved, note } = await doQueued(machine, "dsh", (job) => this.#run(job), file, true);
      return { ok, saved: saved.map((each) => each.note), note };
    });
    return (
      reflected ?? { ok: true, saved: [], note: "Another review is under way. Try again when it has ended." }
    );
  }

  async #queueConsolidation(caller: Caller): Promise<void> {
    const { machine } = this.#runtime;
    const { reflections } = machine.state;
    const { consolidatedAt = 0 } = await reflections.state.read();
    if (!machine.settings().consolidateEnabled || Date.now() - consolidatedAt < CONSOLIDATE_EVERY_MS) return;
    // From a private project, its draft would never reach the team.
    const { branch } = await machine.sharing.placementFor(originOf(caller));
    if (machine.settings().remote && branch !== "shared") return;
    const { overlappingSkills } = await import("../skills/lifecycle.ts");
    const { curationStatus } = await import("../lessons/curation-status.ts");
    const skills = await overlappingSkills(machine);
    const { items } = await curationStatus(machine, caller, await machine.knowledge.libraryFor(caller));
    const guide = join(machine.options.packageDir, "skills", "curating-lessons", "SKILL.md");
    const tasks = distinct([
      skills.length > 0 ? consolidationTask(skills) : undefined,
      items.some(({ kind }) => kind !== "skill") ? curationTask(await readText(guide)) : undefined,
    ]);
    if (tasks.length === 0) return;
    const source = await sourceOf(machine, { ...caller, session: undefined });
    for (const task of tasks) await reflections.of("dsh").add(jobOf(source, task, { kind: "consolidation" }));
    await reflections.state.update(() => ({ consolidatedAt: Date.now() }));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result | undefined> {
    const { machine, ready } = this.#runtime;
    const previous = this.#working;
    const working = this.#runtime.inBackground("Reviewing", async () => {
      await Promise.all([previous, ready]);
      return alone(machine, "dsh", work).catch(unlessBusy);
    });
    this.#working = working;
    return working;
  }

  /** The test passes only if a tool call really arrives. It is run again until it has passed on this route. */
  async #passesSelfTest(caller: Caller): Promise<boolean> {
    const { machine, log } = this.#runtime;
    const { reflections, activity } = machine.state;
    const name = Object.values(this.#routeFor(caller)).join("/");
    if ((await reflections.state.read()).testedOn === name) return true;
    const source = await sourceOf(machine, { ...caller, session: undefined });
    const { failure, calls } = await this.#run(jobOf(source, SELF_TEST_TASK));
    const fault = failure ?? (calls === 0 ? "The model called no tool." : undefined);
    const problem =
      fault &&
      (await machine.identity
        .redactor()
        .text(
          `The reviewer's self-test failed on ${name}. ${fault} Check reviewAgentProvider and reviewAgentModel.`,
        ));
    await reflections.state.update(() => ({ problem, testedOn: problem ? undefined : name }));
    activity.append({
      kind: "review",
      ok: !problem,
      text: problem ?? `The reviewer's self-test passed on ${name}.`,
    });
    if (problem) log.write(problem);
    return !problem;
  }

  #routeFor({ provider, model }: Route): Route {
    const { reviewAgentProvider, reviewAgentModel } = this.#runtime.machine.settings();
    return { provider: reviewAgentProvider || provider, model: reviewAgentModel || model };
  }

  async #run(queued: ReflectionJob): Promise<Run> {
    const { machine, leaving } = this.#runtime;
    const { reviewTimeoutMs } = machine.settings();
    const job = { ...queued, route: this.#routeFor(queued.route) };
    const runaway = new AbortController();
    const timeout = AbortSignal.timeout(reviewTimeoutMs);
    let progress: Progress = { calls: 0, saved: [] };
    const tools = reviewerTools(this.#runtime, "dsh", job, (latest) => {
      progress = latest;
      if (latest.calls > MOST_TOOL_CALLS + 1) runaway.abort();
    });
    try {
      await this.#runAgent({
        role: REVIEWER_ROLE,
        task: job.task,
        cwd: reviewerOf(machine, "dsh", job).cwd,
        parentSession: job.session,
        route: job.route,
        tools,
        signal: AbortSignal.any([runaway.signal, timeout, leaving]),
      });
      return progress;
    } catch (error) {
      leaving.throwIfAborted();
      if (timeout.aborted)
        return { ...progress, timedOut: true, failure: `It timed out after ${reviewTimeoutMs} ms.` };
      return runaway.signal.aborted ? progress : { ...progress, failure: messageOf(error) };
    }
  }
}
