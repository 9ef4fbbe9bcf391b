// Which of an agent's profiles are connected. Hooks ask this, so it parses no file of settings.

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Connections } from "../store/connections.ts";
import { isPlainFile, realPath } from "../system/disk.ts";
import type { Agent, Profile } from "./agent.ts";
import { profileOf, settingsFiles } from "./all.ts";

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

/** The profiles that get the approved skills: by `setup`, or by the agent's plugin. */
export function profilesWithSkills(
  agent: Agent,
  env: NodeJS.ProcessEnv,
  connections: Connections,
): Profile[] {
  const byPlugin = connections.lastRun(agent.name)?.byPlugin ? [profileOf(agent, env)] : [];
  return [...profilesSetUp(agent, env, connections), ...byPlugin];
}

/** Whether this profile's own files run our hooks. */
export function hasOwnHooks(agent: Agent, profile: Profile): boolean {
  const [file = ""] = settingsFiles(agent, profile);
  const ours = new RegExp(String.raw`(cli\.js|wikiskill)\W+hook\W+${agent.name}|/dist/${agent.name}\.js`);
  return isPlainFile(realPath(file)) && ours.test(readFileSync(file, "utf8"));
}
