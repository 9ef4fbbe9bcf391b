import type { Caller } from "../../app/machine/caller.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { Family } from "../../app/sessions/agent-session.ts";
import { AgentSession, type Habits, newFamily } from "../../app/sessions/agent-session.ts";
import type { Context, Session } from "./host.ts";

/** Our state for each of DSH's sessions. It goes when DSH lets go of the session. */
export class Sessions {
  /** Where an agent last worked, which is the project that the dashboard starts from. */
  latestWorkspace: string | undefined;
  readonly #context: Context;
  readonly #runtime: Runtime;
  readonly #habits: Habits;
  readonly #sessions = new WeakMap<Session, AgentSession>();
  /** By id, so that a sub-agent, and its own sub-agents, find their root session and its tally. */
  readonly #roots = new Map<string, { id: string; family: Family }>();

  constructor(context: Context, runtime: Runtime, habits: Habits) {
    this.#context = context;
    this.#runtime = runtime;
    this.#habits = habits;
  }

  /** A call with no agent behind it gets a session that lasts for that call. */
  of(session: Session | undefined): AgentSession {
    if (!session)
      return new AgentSession(
        this.#runtime,
        () => ({ host: "dsh", isAgent: true, cwd: process.cwd() }),
        this.#habits,
      );
    const known = this.#sessions.get(session);
    if (known) return known;

    const { id, origin, parentSession } = session.header;
    const parent = origin === "subagent" ? parentSession : undefined;
    const root = this.#roots.get(parent ?? id) ?? { id: parent ?? id, family: newFamily() };
    this.#roots.set(id, root);
    const created = new AgentSession(
      this.#runtime,
      () => this.#callerOf(session, root.id),
      this.#habits,
      root.family,
    );
    this.#sessions.set(session, created);
    return created;
  }

  #callerOf(session: Session, root: string): Caller {
    const cwd = this.#context.get("workingDirectory")?.get(session) ?? session.header.cwd;
    this.latestWorkspace = cwd ?? this.latestWorkspace;
    return {
      host: "dsh",
      program: "dsh",
      isAgent: true,
      cwd: cwd ?? process.cwd(),
      knowsWorkspace: cwd !== undefined,
      session: root,
      agent: session.header.id,
      provider: session.requestHeader()?.config.provider,
      model: session.requestHeader()?.config.model,
    };
  }
}
