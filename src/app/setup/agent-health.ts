// Whether WikiSkill reaches an agent. `setup`, `doctor` and the dashboard all ask here.

import { isAbsolute } from "node:path";
import type { Agent, Profile, Switch } from "../../agents/agent.ts";
import { profileOf } from "../../agents/all.ts";
import { hasPlugin, profilesSetUp } from "../../agents/profiles.ts";
import { messageOf } from "../../model/errors.ts";
import { documentOf } from "../../rules/setup/edits.ts";
import { daysAgo } from "../../system/clock.ts";
import { kindOf } from "../../system/disk.ts";
import { readUserFile } from "../../system/user-files.ts";
import type { Needs } from "../machine/machine.ts";
import { planConnection } from "./agent-files.ts";

export interface AgentHealth {
  /** `broken`: its files no longer start us. `failing`: they do, and the last run went wrong. */
  state: "working" | "waiting" | "broken" | "failing" | "unconnected";
  lastRun?: string;
  /** A working agent may have one too. */
  problem?: string;
  fix?: string;
}

type Fault = Required<Pick<AgentHealth, "problem" | "fix">> & { isFatal: boolean };

export async function healthOf(
  machine: Needs<"options" | "settings" | "state">,
  agent: Agent,
): Promise<AgentHealth> {
  const { connections } = machine.state;
  const profiles = profilesSetUp(agent, machine.options.env, connections);
  const run = connections.lastRun(agent.name);
  const failure = connections.lastProblem(agent.name);
  // A hook may fail before it has noted its run.
  const lastRun = run?.at ?? failure?.at;
  const hasLostPlugin = run?.byPlugin && hasPlugin(agent, profileOf(agent, machine.options.env)) === false;
  if (profiles.length === 0 && !lastRun) return { state: "unconnected" };
  if (profiles.length === 0 && hasLostPlugin)
    return {
      state: "unconnected",
      lastRun,
      problem: "Its plugin is no longer installed for this user.",
      fix: `Run \`wikiskill setup ${agent.name}\`.`,
    };

  const faults: Fault[] = [];
  for (const profile of await stillThere(agent, profiles)) {
    faults.push(...(await faultsInFiles(machine, agent, profile)));
    for (const off of await switchedOff(agent, profile)) faults.push({ isFatal: true, ...aboutSwitch(off) });
  }
  const { isFatal, ...fault } = faults.find((each) => each.isFatal) ?? faults[0] ?? { isFatal: false };
  if (isFatal) return { state: "broken", lastRun, ...fault };
  if (!lastRun) return { state: "waiting", fix: agent.approval, ...fault };

  const hasLastRunFailed = failure !== undefined && failure.at >= lastRun;
  if (!failure || !(hasLastRunFailed || failure.at > daysAgo(1)))
    return { state: "working", lastRun, ...fault };
  return {
    state: hasLastRunFailed ? "failing" : "working",
    lastRun,
    problem: `At ${failure.at}: ${failure.text}`,
    fix: "The agent went on without WikiSkill. If it recurs, see docs/troubleshooting.md.",
  };
}

/** A profile that the user has deleted is no fault, while they have another. */
async function stillThere(agent: Agent, profiles: Profile[]): Promise<Profile[]> {
  const kinds = await Promise.all(profiles.map((profile) => kindOf(agent.home(profile))));
  const present = profiles.filter((_, index) => kinds[index] === "folder");
  return present.length > 0 ? present : profiles;
}

async function faultsInFiles(
  machine: Needs<"options" | "settings" | "state">,
  agent: Agent,
  profile: Profile,
): Promise<Fault[]> {
  const where = profile.moved ? ` with ${agent.variable} set to ${profile.moved}` : "";
  const fix = `Run \`wikiskill setup ${agent.name}\`${where}.`;
  const faults: Fault[] = [];
  try {
    const changes = await planConnection(machine, agent, profile);
    for (const { file, wasIncomplete, programs, isChanged } of changes) {
      for (const path of programs.filter((program) => isAbsolute(program)))
        if ((await kindOf(path)) !== "file")
          faults.push({ isFatal: true, problem: `${file} starts ${path}, which has gone.`, fix });
      const isSkill = file.startsWith(agent.skills(profile));
      if (wasIncomplete && !isSkill)
        faults.push({ isFatal: true, problem: `WikiSkill's entries are missing from ${file}.`, fix });
      else if (isChanged)
        faults.push({ isFatal: false, problem: `Not as \`setup\` would leave it: ${file}.`, fix });
    }
  } catch (error) {
    faults.push({
      isFatal: true,
      problem: messageOf(error).replace(/ Nothing of this agent's.*/, ""),
      fix: `Mend the file. ${fix}`,
    });
  }
  return faults;
}

/** The settings that keep our hooks or our server from running. */
export async function switchedOff(
  agent: Agent,
  profile: Profile,
  project = profile.userHome,
): Promise<Switch[]> {
  const off: Switch[] = [];
  for (const each of agent.switches?.(profile, project) ?? []) {
    // A file that the agent cannot read switches nothing off.
    const value = await readUserFile(each.file)
      .then((text) => documentOf(each.kind, text ?? "").at(each.path))
      .catch(() => undefined);
    if (each.isOff(value)) off.push(each);
  }
  return off;
}

export function aboutSwitch({ file, path, stops, fix = "Remove that setting." }: Switch): {
  problem: string;
  fix: string;
} {
  const loss =
    stops === "hooks"
      ? "hooks off: no note is told, and no command is guarded"
      : "server off: the agent has no tools, and misses notes";
  return {
    problem: `In ${file}, ${path.join(".")} switches WikiSkill's ${loss}.`,
    fix,
  };
}
