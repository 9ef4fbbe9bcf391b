// One event may start several of our hooks: that of `setup`, the plugin's, the project's, and Claude Code's
// when another agent runs those too. Exactly one of them answers, and each works that out from the same files.

import type { HookedAgent } from "../model/agents.ts";
import type { Answer, SessionEvent } from "../model/session-events.ts";
import type { Connections } from "../store/connections.ts";
import { isSwitchedOff } from "../system/environment.ts";
import type { Agent } from "./agent.ts";
import { AGENT, profileOf } from "./all.ts";
import type { Payload } from "./dialect.ts";
import { hasOwnHooks, hasPlugin, hasProjectHooks } from "./profiles.ts";

/** The ways in which an agent is connected. Of those that are there, the first answers. */
const WAYS = ["setup", "plugin", "project"] as const;
export type Way = (typeof WAYS)[number];

export interface HookCall {
  /** The agent that the command line names. */
  named: HookedAgent;
  flags: readonly string[];
  payload: Payload;
  env: NodeJS.ProcessEnv;
}

export interface Heard {
  /** The agent that really sent it. */
  program: HookedAgent;
  event: SessionEvent;
  byPlugin: boolean;
  /** Undefined if there is nothing to print. */
  write(answer: Answer): object | undefined;
}

/** Undefined if this hook is to stay silent. Throws if the payload cannot be read. */
export function hear({ named, flags, payload, env }: HookCall, connections: Connections): Heard | undefined {
  const guest =
    named === "claude"
      ? Object.values(AGENT).find((agent) => agent.hasSentToClaudeHook?.(payload))
      : undefined;
  const speaker = guest ?? AGENT[named];
  const way = WAYS.findLast((each) => flags.includes(`--${each}`)) ?? "setup";
  const event = speaker.dialect.read(payload, way === "plugin");
  if (!event) return undefined;
  // The guard's own tool needs to be told its session.
  if (isSwitchedOff(env) && event.kind !== "before-tool" && event.kind !== "before-own-tool")
    return undefined;

  const uses = (agent: Agent, other: Way): boolean =>
    isConnected(agent, other, { env, cwd: event.cwd }, connections);
  if (guest && WAYS.some((other) => uses(guest, other))) return undefined;
  if (WAYS.slice(0, WAYS.indexOf(way)).some((other) => uses(AGENT[named], other))) return undefined;
  return {
    program: speaker.name,
    event,
    byPlugin: way === "plugin" && !guest,
    write: (answer) => speaker.dialect.write(answer, payload),
  };
}

export function isConnected(
  agent: Agent,
  way: Way,
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
  connections: Connections,
): boolean {
  const profile = profileOf(agent, env);
  switch (way) {
    // Hooks that came with another machine's dotfiles may start nothing.
    case "setup":
      return connections.isSetUp(agent.name) && hasOwnHooks(agent, profile);
    case "plugin":
      return hasPlugin(agent, profile) === true;
    case "project":
      return hasProjectHooks(agent, cwd);
  }
}
