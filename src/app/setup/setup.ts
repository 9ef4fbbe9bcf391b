import type { Agent } from "../../agents/agent.ts";
import { AGENT, profileOf } from "../../agents/all.ts";
import type { SetupAgent } from "../../model/agents.ts";
import { SETUP_AGENTS } from "../../model/agents.ts";
import { distinct } from "../../model/collections.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import { kindOf } from "../../system/disk.ts";
import { findProgram } from "../../system/user-files.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { installedSkills } from "../machine/skill-dirs.ts";
import { switchReviewerOff } from "../reflection/consent.ts";
import { isReviewed } from "../sessions/trail.ts";
import { sync } from "../team/sync.ts";
import { connect, disconnect } from "./agent-files.ts";
import { aboutSwitch, switchedOff } from "./agent-health.ts";
import { editDshProfiles } from "./dsh-profiles.ts";
import type { Connected, SetupFlags } from "./file-changes.ts";
import { agentsOfProject, editProject, projectAround } from "./project-files.ts";

export interface HostSetUp extends Connected {
  name: SetupAgent;
  changed: boolean;
  /** What the user still has to do or approve. */
  todo?: string;
  error?: string;
}

export interface SetUpAgents {
  ok: boolean;
  dryRun: boolean;
  hosts: HostSetUp[];
  warnings: string[];
}

/** Connects the agents that are named, or else all that are installed. One that fails does not hold up the others. */
export async function setUpAgents(
  machine: Machine,
  named: readonly SetupAgent[],
  flags: SetupFlags,
): Promise<SetUpAgents> {
  const names = named.length > 0 ? named : await agentsHere(machine);
  const hosts = await eachOf(names, (name) =>
    setUpOne(machine, name, { ...flags, everyProfile: named.length === 0 }),
  );

  // A new folder gets the approved skills now, and not only at the next session.
  const hasNewFolder = !flags.remove && !flags.dryRun && hosts.some(({ changed }) => changed);
  const { error } = hasNewFolder && (await installedSkills(machine)).length > 0 ? await sync(machine) : {};
  return {
    ok: hosts.every((host) => host.error === undefined),
    dryRun: flags.dryRun ?? false,
    hosts,
    warnings: error ? [`The approved skills come with the next sync. ${error}`] : [],
  };
}

/** The same for the project around `cwd`, in files that its team commits. */
export async function setUpProject(
  machine: Needs<"options">,
  cwd: string,
  named: readonly SetupAgent[],
  flags: SetupFlags,
): Promise<SetUpAgents> {
  const top = projectAround(machine, cwd);
  const hosts = await eachOf(named.length > 0 ? named : await agentsOfProject(top), (name) => {
    if (name === "dsh")
      throw invalidInput("DSH takes no plugin from a project. Run `wikiskill setup dsh` on each machine.");
    return editProject(machine, top, AGENT[name], flags);
  });
  return {
    ok: hosts.every((host) => host.error === undefined),
    dryRun: flags.dryRun ?? false,
    hosts,
    warnings: [],
  };
}

async function eachOf(
  names: readonly SetupAgent[],
  setUp: (name: SetupAgent) => Promise<Connected>,
): Promise<HostSetUp[]> {
  const hosts: HostSetUp[] = [];
  for (const name of distinct(names)) {
    try {
      const done = await setUp(name);
      hosts.push({ name, changed: done.files.length > 0, ...done });
    } catch (error) {
      hosts.push({ name, changed: false, files: [], notes: [], error: messageOf(error) });
    }
  }
  return hosts;
}

async function setUpOne(
  machine: Needs<"options" | "settings" | "state" | "progress">,
  name: SetupAgent,
  flags: SetupFlags & { everyProfile: boolean },
): Promise<Connected & Pick<HostSetUp, "todo">> {
  if (name === "dsh") {
    const done = await editDshProfiles(machine, flags);
    return { ...done, todo: !flags.remove && done.files.length > 0 ? "Restart DSH." : undefined };
  }
  const agent = AGENT[name];
  if (flags.remove) {
    const done = await disconnect(machine, agent, flags);
    return flags.dryRun || done.files.length === 0 ? done : withReviewerOff(machine, name, done);
  }

  const done = await connect(machine, agent, flags);
  const switches = (await switchedOff(agent, profileOf(agent, machine.options.env))).map(aboutSwitch);
  const needsApproval = done.files.length > 0 || !machine.state.connections.lastRun(name);
  const todo = [
    ...switches.map(({ problem, fix }) => `${problem} ${fix}`),
    ...(needsApproval ? [agent.approval] : []),
  ];
  return { ...done, todo: todo.join(" ") || undefined };
}

/** Once its last profile is disconnected, an agent's passages are not kept, and the agreement ends. */
async function withReviewerOff(
  machine: Needs<"settings" | "state">,
  name: SetupAgent,
  done: Connected,
): Promise<Connected> {
  if (machine.state.connections.isSetUp(name) || !isReviewed(machine, name)) return done;
  await switchReviewerOff(machine, [name]);
  return { ...done, notes: [...done.notes, "Its reviewer is off now."] };
}

async function agentsHere({ options: { env }, state }: Needs<"options" | "state">): Promise<SetupAgent[]> {
  const here: SetupAgent[] = [];
  for (const agent of SETUP_AGENTS) {
    // DSH's folder shows nothing, since the store lies in it.
    const hasFolder = agent !== "dsh" && (await hasItsFolder(AGENT[agent], env));
    if (hasFolder || state.connections.isSetUp(agent) || (await findProgram(agent, env))) here.push(agent);
  }
  return here;
}

async function hasItsFolder(agent: Agent, env: NodeJS.ProcessEnv): Promise<boolean> {
  const profile = profileOf(agent, env);
  const kinds = await Promise.all(distinct([agent.home(profile), agent.otherHome?.(profile)]).map(kindOf));
  return kinds.includes("folder");
}
