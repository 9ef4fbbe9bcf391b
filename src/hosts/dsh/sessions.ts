import { AgentSession, type Habits } from "../../app/agents/agent-session.ts";
import type { Resident } from "../../app/agents/resident.ts";
import type { Caller } from "../../app/machine.ts";
import type { Context, Session } from "./host.ts";

/** Our state for each of DSH's sessions. It goes when DSH lets go of the session. */
export class Sessions {
  readonly #context: Context;
  readonly #resident: Resident;
  readonly #habits: Habits;
  readonly #sessions = new WeakMap<Session, AgentSession>();
  /** The root session of each sub-agent, by id, so that a sub-agent's sub-agent finds it too. */
  readonly #roots = new Map<string, string>();

  constructor(context: Context, resident: Resident, habits: Habits) {
    this.#context = context;
    this.#resident = resident;
    this.#habits = habits;
  }

  /** A call with no agent behind it gets a session that lasts for that call. */
  of(session: Session | undefined): AgentSession {
    if (!session)
      return new AgentSession(this.#resident, () => ({ host: "dsh", cwd: process.cwd() }), this.#habits);
    const known = this.#sessions.get(session);
    if (known) return known;

    const { id, origin, parentSession } = session.header;
    if (origin === "subagent" && parentSession)
      this.#roots.set(id, this.#roots.get(parentSession) ?? parentSession);
    const created = new AgentSession(this.#resident, () => this.#callerOf(session), this.#habits);
    this.#sessions.set(session, created);
    return created;
  }

  #callerOf(session: Session): Caller {
    const cwd = this.#context.get("workingDirectory")?.get(session) ?? session.header.cwd;
    return {
      host: "dsh",
      cwd: cwd ?? process.cwd(),
      knowsWorkspace: cwd !== undefined,
      session: this.#roots.get(session.header.id) ?? session.header.id,
      model: session.requestHeader()?.config.model,
    };
  }
}
