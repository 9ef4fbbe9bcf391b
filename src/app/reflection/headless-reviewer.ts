// Runs the reviewer in a program of the user's. Its tools come from `wikiskill reviewer serve AGENT`.

import { join } from "node:path";
import { AGENT, agentHome } from "../../agents/all.ts";
import type { Brief, Headless } from "../../agents/headless/headless.ts";
import type { HookedAgent } from "../../model/agents.ts";
import { fieldsOf, sum } from "../../model/collections.ts";
import { messageOf, WikiSkillError } from "../../model/errors.ts";
import type { ReflectionJob } from "../../model/reflection.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { REVIEWER_ROLE } from "../../rules/reflection/prompts.ts";
import { startSync } from "../../system/background.ts";
import { run } from "../../system/process.ts";
import { findProgram } from "../../system/user-files.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import type { MachineOptions } from "../machine/options.ts";
import type { Reflection, Run, Runner } from "./reflect.ts";
import { alone, unlessBusy, workThroughQueue } from "./reflect.ts";
import { MOST_TOOL_CALLS, REVIEWER_TOOLS } from "./reviewer-tools.ts";

const VERSION_MS = 60_000;
const WATCH_MS = 1000;
/** Some agents give a server only the variables that its entry names. These say who writes. */
const SERVER_VARIABLES = [
  "HOME",
  "XDG_CONFIG_HOME",
  "GIT_CONFIG_GLOBAL",
  "GIT_AUTHOR_NAME",
  "GIT_AUTHOR_EMAIL",
];

/** Does the work that waits for these agents. A hook leaves a process behind for this. */
export async function runWaiting(
  machine: Machine,
  agents: readonly HookedAgent[],
): Promise<{ ok: boolean; reviews: (Reflection & { agent: HookedAgent })[] }> {
  await machine.store.create();
  const reviews = [];
  for (const agent of agents) {
    machine.progress(`Reviewing in ${agent}`);
    const work = (): Promise<Reflection[]> =>
      workThroughQueue(machine, agent, headlessRunner(machine, agent));
    const done = (await alone(machine, agent, work).catch(unlessBusy)) ?? [];
    reviews.push(...done.map((reflection) => ({ ...reflection, agent })));
  }
  const hasSaved = reviews.some(({ saved }) => saved.length > 0);
  if (hasSaved && machine.settings().remote) await startSync(machine.state.root, machine.options);
  return { ok: reviews.every(({ ok }) => ok), reviews };
}

/** Its caller must be `alone`, since the agent has one desk. */
export function headlessRunner(
  machine: Needs<"options" | "settings" | "state">,
  agent: HookedAgent,
  stop = machine.options.signal,
): Runner {
  const queue = machine.state.reflections.of(agent);
  return async (job) => {
    await queue.remove(queue.assignment);
    await queue.assignment.update(() => ({ job }));
    // Its tools refuse any further call, but a model may go on asking.
    const runaway = new AbortController();
    const watch = setInterval(async () => {
      const { calls } = await queue.assignment.read().catch(() => ({ calls: 0 }));
      if (calls > MOST_TOOL_CALLS + 1) runaway.abort();
    }, WATCH_MS);
    try {
      const signal = AbortSignal.any([runaway.signal, ...(stop ? [stop] : [])]);
      const ended = await runAgent(machine, agent, job, signal).catch((error: unknown) => {
        if (stop?.aborted) return { failure: "It was stopped." };
        return { failure: runaway.signal.aborted ? undefined : messageOf(error) };
      });
      const { calls, saved, hasTools } = await queue.assignment.read();
      const failure =
        ended.failure ?? (hasTools ? undefined : `\`${agent}\` did not load WikiSkill's tools.`);
      return { ...ended, calls, saved, failure };
    } finally {
      clearInterval(watch);
      await queue.remove(queue.assignment);
    }
  };
}

async function runAgent(
  { options, settings, state }: Needs<"options" | "settings" | "state">,
  agent: HookedAgent,
  job: ReflectionJob,
  signal: AbortSignal,
): Promise<Pick<Run, "tokens" | "failure" | "timedOut">> {
  const { headless, program } = await restrictable(agent, options.env);
  const queue = state.reflections.of(agent);
  const { desk } = queue;
  const start = await headless.start({
    ...job.route,
    role: REVIEWER_ROLE,
    server: serverFor(agent, state.root, options),
    tools: REVIEWER_TOOLS,
    desk,
    home: agentHome(agent, options.env),
  });
  await queue.layDesk(start.files ?? {});

  const timeoutMs = settings().reviewTimeoutMs;
  // A hook that an administrator forces on the agent then neither tells nor observes anything.
  const env = { ...options.env, ...start.env, PWD: desk, WIKISKILL_OFF: "1" };
  const { code, stdout, stderr, timedOut } = await run(program, start.args, {
    env,
    cwd: desk,
    input: job.task,
    timeoutMs,
    signal,
  });

  const lines = stdout
    .toString()
    .split("\n")
    .map((line) => headless.read(fieldsOf(jsonOrNothing(line))));
  const tokens = sum(lines, (line) => line.tokens ?? 0);
  const error = lines.findLast((line) => line.error)?.error;
  if (timedOut) return { tokens, timedOut, failure: `It timed out after ${timeoutMs} ms.` };
  if (error === undefined && code === 0) return { tokens };
  return { tokens, failure: error ?? (stderr.trim() || `\`${agent}\` exited with ${code}.`) };
}

/** Throws why the reviewer cannot run in this agent. */
export async function restrictable(
  agent: HookedAgent,
  env: NodeJS.ProcessEnv,
): Promise<{ headless: Headless; program: string }> {
  const headless = AGENT[agent].reviewer;
  if (!headless) throw new WikiSkillError("refused", `The reviewer does not run in ${agent}.`);
  const program = await findProgram(agent, env);
  if (!program) throw new WikiSkillError("not-found", `\`${agent}\` is not on the PATH.`);
  if (!headless.versions) return { headless, program };
  const version = (await run(program, ["--version"], { env, timeoutMs: VERSION_MS })).stdout
    .toString()
    .trim();
  if (headless.versions.test(version)) return { headless, program };
  throw new WikiSkillError(
    "refused",
    `The reviewer cannot be restricted in this release of ${agent} (${version}).`,
  );
}

function serverFor(agent: HookedAgent, root: string, { env, packageDir }: MachineOptions): Brief["server"] {
  const passedOn = SERVER_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  return {
    command: process.execPath,
    args: [join(packageDir, "dist", "cli.js"), "reviewer", "serve", agent],
    env: { ...Object.fromEntries(passedOn), WIKISKILL_HOME: root, WIKISKILL_OFF: "" },
  };
}
