// The parts of which the agents' entries are made.

import type { Hook } from "../model/setup.ts";
import type { Launcher } from "./agent.ts";

/** A hook gives up by itself long before. This only ends a process that never started. */
export const TIMEOUT_SECONDS = 30;

/** These say which store is meant, and let it sync. Some agents keep them from a server or a hook. */
export const OWN_VARIABLES = [
  "SSH_AUTH_SOCK",
  "GIT_SSH_COMMAND",
  "GH_TOKEN",
  "GITHUB_TOKEN",
  "GH_ENTERPRISE_TOKEN",
  "GITHUB_ENTERPRISE_TOKEN",
  "GITEA_TOKEN",
  "WIKISKILL_TOKEN",
  "WIKISKILL_GITHUB_TOKEN",
  "WIKISKILL_HOME",
  "WIKISKILL_SKILLS_DIR",
  "WIKISKILL_OFF",
  "WIKISKILL_HOOK_MS",
  "DSH_HOME",
];

export function commandHooks(events: readonly string[], command: string, more: object = {}): Hook[] {
  return events.map((event) => ({
    event,
    handler: { type: "command", command, timeout: TIMEOUT_SECONDS, ...more },
  }));
}

export function serverOf(
  { node, script }: Launcher,
  ...flags: string[]
): { command: string; args: string[] } {
  return { command: node, args: [script, "mcp", ...flags] };
}

/** For a plugin, whose agent puts the plugin's folder in the place of this variable. */
export function pluginLauncher(variable: string): Launcher {
  const dist = `\${${variable}}/dist`;
  return { line: `node "${dist}/cjs/cli.js"`, node: "node", script: `${dist}/cli.js` };
}

/** The script that `setup --project` adds. It finds WikiSkill on whichever machine the project is. */
export const PROJECT_SCRIPT = ".agents/wikiskill.cjs";

/** A file that it wrote is ours whole, whatever a formatter or another release has made of the rest. */
export const PROJECT_TEXT = /^\/\/ Added by `wikiskill setup --project`.*/s;

/** A server starts in the folder where its agent did, which may lie deep in the project. */
export const PROJECT_SERVER = {
  command: "node",
  args: [
    "-e",
    "require(path.resolve(String(child_process.execSync('git rev-parse --show-cdup')).trim(), process.argv[1]))",
    PROJECT_SCRIPT,
    "mcp",
  ],
};

/** A plugin's whole file of hooks. */
export function hooksManifest(hooks: readonly Hook[]): object {
  const byEvent: Record<string, object[]> = {};
  for (const { event, matcher, handler } of hooks)
    byEvent[event] = [...(byEvent[event] ?? []), { matcher, hooks: [handler] }];
  return { hooks: byEvent };
}
