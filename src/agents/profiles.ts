// Which of an agent's profiles are connected. Hooks ask this, so it parses no file of settings.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AgentName } from "../model/agents.ts";
import { digest } from "../model/ids.ts";
import type { Connections } from "../store/connections.ts";
import { isShortLived } from "../system/environment.ts";
import type { Agent, Profile } from "./agent.ts";
import { AGENT, profileOf, settingsFiles } from "./all.ts";

export function profilesSetUp(agent: Agent, env: NodeJS.ProcessEnv, connections: Connections): Profile[] {
  if (!connections.isSetUp(agent.name)) return [];
  const { profiles, firstFile } = connections.setUpAt(agent.name);
  if (profiles) return profiles.map((folder) => profileOf(agent, env, folder));

  // Earlier releases kept one profile, and noted only its files.
  const above = firstFile
    ? [dirname(firstFile), dirname(dirname(firstFile)), dirname(dirname(dirname(firstFile)))]
    : [];
  const candidates = ["", ...above].map((folder) => profileOf(agent, env, folder));
  return [
    candidates.find((profile) => settingsFiles(agent, profile)[0] === firstFile) ?? profileOf(agent, env),
  ];
}

/** The profiles that get the approved skills: by `setup`, or by the agent's plugin. On a cloud machine, any agent may come. */
export function profilesWithSkills(
  agent: Agent,
  env: NodeJS.ProcessEnv,
  connections: Connections,
): Profile[] {
  const getsThem = connections.lastRun(agent.name)?.byPlugin || isShortLived(env);
  return [...profilesSetUp(agent, env, connections), ...(getsThem ? [profileOf(agent, env)] : [])];
}

/** Whether this profile's own files run our hooks. */
export function hasOwnHooks(agent: Agent, profile: Profile): boolean {
  const [file = ""] = settingsFiles(agent, profile);
  return holds(
    file,
    new RegExp(String.raw`(cli\.js|wikiskill)\W+hook\W+${agent.name}|/dist/${agent.name}\.js`),
  );
}

/** Undefined for an agent that notes its plugins nowhere that we know. */
export function hasPlugin(agent: Agent, profile: Profile): boolean | undefined {
  const noted = agent.plugin?.(profile);
  return noted && holds(noted.file, noted.mark);
}

/** Whether `setup --project` has connected the agent in this folder, or in one above it. */
export function hasProjectHooks(agent: Agent, folder: string): boolean {
  const [{ file }] = agent.projectFiles;
  return (
    holds(join(folder, file), /wikiskill\.cjs/) ||
    (dirname(folder) !== folder && hasProjectHooks(agent, dirname(folder)))
  );
}

function holds(file: string, mark: RegExp): boolean {
  try {
    return mark.test(readFileSync(file, "utf8"));
  } catch {
    return false;
  }
}

/** Differs between two environments in which an agent would talk to different accounts or servers. */
export function accountOf(agent: AgentName, env: NodeJS.ProcessEnv): string | undefined {
  const variables = agent === "dsh" ? undefined : AGENT[agent].reviewer?.account;
  const chosen = Object.entries(env).filter(([name, value]) => value && variables?.test(name));
  return chosen.length === 0 ? undefined : digest(JSON.stringify(chosen.sort()), 12);
}
