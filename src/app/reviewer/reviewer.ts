import { join } from "node:path";
import { distinct } from "../../model/collections.ts";
import { DAY_MS } from "../../model/durations.ts";
import { codeOf, messageOf, WikiSkillError } from "../../model/errors.ts";
import type { ReviewJob, Route } from "../../model/learning.ts";
import { count } from "../../model/text.ts";
import {
  consolidationTask,
  curationTask,
  REVIEWER_ROLE,
  reviewTask,
  SELF_TEST_TASK,
} from "../../rules/learn/review-prompts.ts";
import { bothEnds, Trajectory } from "../../rules/session/trajectory.ts";
import { readText } from "../lessons/submissions.ts";
import type { Caller } from "../machine/caller.ts";
import { originOf } from "../machine/sharing.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { callerOf, unsavedSession } from "../sessions/agent-session.ts";
import { repeatedFailures } from "../sessions/repeated-failures.ts";
import { defineReviewerTools, type Tool } from "../tools/tools.ts";

const ATTEMPTS = 3;
/** Long enough to outwait the lock of a process that was killed. */
const LOCK_PATIENCE_MS = 10_000;
const MOST_TOOL_CALLS = 40;
const CONSOLIDATE_EVERY_MS = 7 * DAY_MS;

export interface AgentRun {
  role: string;
  task: string;
  cwd: string;
  parentSession?: string;
  route: Route;
  tools: readonly (Omit<Tool, "call"> & { call(args: unknown): Promise<unknown> })[];
  signal: AbortSignal;
}

/** The host runs an agent that has these tools and no others, and throws if its turn does not complete. */
export type RunAgent = (run: AgentRun) => Promise<void>;

export interface Reflection {
  ok: boolean;
  /** What the reviewer recorded, corrected or drafted. */
  saved: string[];
  note: string;
}

/** Has a second agent read what a session did. It works in the background, on one job at a time on this machine. */
export class Reviewer {
  readonly #runtime: Runtime;
  readonly #runAgent: RunAgent;
  /** Has a key for each job that `reflect` waits on, and its result once it has run. */
  readonly #results = new Map<string, Reflection | undefined>();
  readonly #trajectories = new WeakMap<AgentSession, Trajectory>();
  #working: Promise<unknown> = Promise.resolve();

  constructor(runtime: Runtime, runAgent: RunAgent) {
    this.#runtime = runtime;
    this.#runAgent = runAgent;
  }

  /** What a session has done since it was last handed over. Its host adds to it. */
  trajectoryOf(session: AgentSession): Trajectory {
    const trajectory = this.#trajectories.get(session) ?? new Trajectory();
    this.#trajectories.set(session, trajectory);
    return trajectory;
  }

  /** Saves what the turn added, and queues a review if the session has run enough steps. */
  async afterTurn(session: AgentSession, wasCompleted: boolean): Promise<void> {
    const { reviewEnabled, nudgeAfterToolIters } = this.#runtime.machine.settings();
    if (!reviewEnabled) return;
    await this.#queue(session, wasCompleted ? nudgeAfterToolIters : Number.POSITIVE_INFINITY);
    this.resume(session);
  }

  /** Starts on whatever waits: the self-test, jobs that an exit cut short, a consolidation. Nobody waits for it. */
  resume({ caller }: AgentSession): void {
    const { machine, settings } = this.#runtime;
    if (!settings.reviewEnabled) return;
    void this.#inTurn(async () => {
      if (!(await this.#passesSelfTest(caller.cwd, caller))) return;
      await this.#queueConsolidation(caller);
      await this.#drain();
      await machine.state.reviews.forgetOldSessions();
    });
  }

  /** Reviews the session now, however few steps it has run. */
  async reflect(session: AgentSession): Promise<Reflection> {
    const path = await this.#queue(session, 0);
    if (!path) return { ok: true, saved: [], note: "There is nothing new to review." };
    this.#results.set(path, undefined);
    await this.#inTurn(() => this.#drain());
    const result = this.#results.get(path) ?? {
      ok: true,
      saved: [],
      note: "The review waits behind another.",
    };
    this.#results.delete(path);
    return result;
  }

  async #queue(session: AgentSession, dueAtSteps: number): Promise<string | undefined> {
    const { machine } = this.#runtime;
    const caller = callerOf(session);
    const added = await this.trajectoryOf(session).take((text) => machine.identity.redactor().text(text));
    const { branch } = await machine.sharing.placementFor(originOf(caller));
    if (branch === "off") return undefined;
    const file = machine.state.reviews.unreviewed(caller.session ?? "");
    const earlier = await file.read().catch(() => ({ steps: 0, transcript: "" }));
    const steps = earlier.steps + added.steps;
    const transcript = bothEnds(earlier.transcript + added.transcript, machine.settings().maxTranscriptChars);
    if (!transcript || steps < dueAtSteps) {
      await file.update(() => ({ steps, transcript }));
      return undefined;
    }

    const task = reviewTask(transcript, await repeatedFailures(machine, caller).catch(() => []));
    const path = await machine.state.reviews.add({
      kind: "review",
      task,
      cwd: caller.cwd,
      otherFolders: [...(caller.otherFolders ?? [])],
      project: await machine.identity.project(caller.cwd),
      session: caller.session,
      route: { provider: caller.provider, model: caller.model },
      attempts: 0,
    });
    await machine.state.reviews.remove(file);
    return path;
  }

  async #queueConsolidation(caller: Caller): Promise<void> {
    const { machine } = this.#runtime;
    const { reviews } = machine.state;
    const { consolidatedAt = 0 } = await reviews.state.read();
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
    for (const task of tasks)
      await reviews.add({
        kind: "consolidation",
        task,
        cwd: caller.cwd,
        route: { provider: caller.provider, model: caller.model },
        attempts: 0,
      });
    await reviews.state.update(() => ({ consolidatedAt: Date.now() }));
  }

  #inTurn(work: () => Promise<void>): Promise<unknown> {
    const { machine } = this.#runtime;
    const alone = (): Promise<void> =>
      machine.state.withLock("reviewer", work, LOCK_PATIENCE_MS).catch((error: unknown) => {
        // Another process is reviewing, and will find the job.
        if (codeOf(error) !== "busy") throw error;
      });
    const previous = this.#working;
    this.#working = this.#runtime.inBackground("Reviewing", () =>
      previous.then(() => this.#runtime.ready).then(alone),
    );
    return this.#working;
  }

  async #drain(): Promise<void> {
    const { reviews, activity } = this.#runtime.machine.state;
    for (const file of await reviews.jobs()) {
      const job = await file.read().catch(() => undefined);
      if (!job?.task) {
        await reviews.remove(file);
        continue;
      }
      const result = await this.#run(job);
      const attempt = job.attempts + 1;
      if (result.ok || attempt >= ATTEMPTS) await reviews.remove(file);
      else await file.update(() => ({ attempts: attempt }));
      if (this.#results.has(file.path)) this.#results.set(file.path, result);
      activity.append({
        kind: "review",
        ok: result.ok,
        text: result.note,
        details: { job: job.kind, saved: result.saved, attempt },
      });
    }
  }

  /** The test passes only if a tool call really arrives. It is run again until it has passed on this route. */
  async #passesSelfTest(cwd: string, sessionRoute: Route): Promise<boolean> {
    const { reviews, activity } = this.#runtime.machine.state;
    const name = Object.values(await this.#routeFor(sessionRoute)).join("/");
    if ((await reviews.state.read()).testedOn === name) return true;
    const { ok, note, calls } = await this.#run({ task: SELF_TEST_TASK, cwd, route: sessionRoute });
    const hasPassed = ok && calls > 0;
    const fault = ok ? "The model called no tool." : note;
    const problem = hasPassed
      ? undefined
      : `The reviewer's self-test failed on ${name}. ${fault} Check reviewAgentProvider and reviewAgentModel.`;
    await reviews.state.update(() => ({ problem, testedOn: problem ? undefined : name }));
    activity.append({
      kind: "review",
      ok: !problem,
      text: problem ?? `The reviewer's self-test passed on ${name}.`,
    });
    if (problem) this.#runtime.log.write(problem);
    return !problem;
  }

  async #routeFor({ provider, model }: Route): Promise<Route> {
    const { reviewAgentProvider, reviewAgentModel } = this.#runtime.machine.settings();
    return { provider: reviewAgentProvider || provider, model: reviewAgentModel || model };
  }

  /** Throws only when the host is stopping, which costs the job no attempt. */
  async #run(
    job: Pick<ReviewJob, "task" | "cwd" | "otherFolders" | "project" | "session" | "route">,
  ): Promise<Reflection & { calls: number }> {
    const { machine } = this.#runtime;
    if (job.project) machine.identity.assumeProject(job.cwd, job.project);
    const { reviewTimeoutMs } = machine.settings();
    const route = await this.#routeFor(job.route);
    // What it records is evidence from the session that it read, and so counts once with that session's own.
    const caller = {
      host: "dsh-reviewer",
      isAgent: true,
      cwd: job.cwd,
      otherFolders: job.otherFolders,
      knowsWorkspace: true,
      session: job.session,
      model: route.model,
    };
    const session = unsavedSession(this.#runtime, () => caller);
    const limit: AbortController = new AbortController();
    const saved: string[] = [];
    const giveUp = (why: string): void => limit.abort(new WikiSkillError("busy", why));
    let calls = 0;
    const tools = defineReviewerTools().map((tool) => ({
      ...tool,
      async call(args: unknown) {
        calls++;
        if (calls > MOST_TOOL_CALLS) giveUp(`It made over ${MOST_TOOL_CALLS} tool calls.`);
        const reply = await tool.call(session, args);
        if (reply.ok && (reply.id || reply.proposal)) saved.push(String(reply.note));
        return reply;
      },
    }));
    const signal = AbortSignal.any([limit.signal, this.#runtime.leaving]);
    const timer = setTimeout(giveUp, reviewTimeoutMs, `It timed out after ${reviewTimeoutMs} ms.`);
    try {
      await this.#runAgent({
        role: REVIEWER_ROLE,
        task: job.task,
        cwd: job.cwd,
        parentSession: job.session,
        route,
        tools,
        signal,
      });
      return {
        ok: true,
        saved,
        calls,
        note:
          saved.length > 0 ? `Saved ${count(saved.length, "thing")}: ${saved.join(" ")}` : "Nothing to save.",
      };
    } catch (error) {
      this.#runtime.leaving.throwIfAborted();
      const failure = `The review failed: ${messageOf(limit.signal.reason ?? error)}`;
      return { ok: false, saved, calls, note: await machine.identity.redactor().text(failure) };
    } finally {
      clearTimeout(timer);
    }
  }
}
