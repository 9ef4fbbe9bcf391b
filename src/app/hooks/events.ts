// What happens in an agent's conversation, in words that belong to no host.

import type { HookedAgent } from "../../model/agents.ts";
import type { ToolCall } from "../sessions/agent-session.ts";

export type Happening =
  /** `emptied` is a clear or a compaction. */
  | { kind: "start"; how: "new" | "resumed" | "emptied" }
  /** The host builds its system prompt anew for each request, and asks for the briefing each time. */
  | { kind: "system-prompt" }
  /** The host is dropping the briefing. It is due at the next event that can carry it. */
  | { kind: "compacting" }
  /** With `mayBeFirst`, no start event has come before it. `skills` are those that it may call by name. */
  | { kind: "request"; text: string; skills?: string[]; mayBeFirst?: boolean }
  | { kind: "skill-named"; skill: string }
  | { kind: "before-tool"; name: string; arguments: unknown }
  | { kind: "after-tool"; call: ToolCall; skills?: string[] }
  | { kind: "before-own-tool"; arguments: unknown }
  | { kind: "recorded" }
  | { kind: "turn-end" };

export type HookEvent = Happening & {
  /** The root session. */
  session: string;
  agent: string;
  cwd: string;
  model?: string;
};

export interface HookAnswer {
  /** For the agent to read. */
  context?: string;
  /** Why the call must not run. */
  denial?: string;
  /** In place of the call's own. */
  arguments?: Record<string, unknown>;
}

/** The process that answers. */
export interface HookProcess {
  program: HookedAgent;
  env: NodeJS.ProcessEnv;
  root: string;
  packageDir: string;
  /** Keeps the process, up to its deadline, until this work is done. */
  finish(work: Promise<unknown>): void;
  /** Tells `doctor`. */
  complain(problem: string): void;
}
