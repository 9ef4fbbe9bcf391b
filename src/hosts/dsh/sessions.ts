import type { Caller } from "../../app/machine/caller.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { AgentSession, Features } from "../../app/sessions/agent-session.ts";
import { unsavedSession } from "../../app/sessions/agent-session.ts";
import { ROOT_AGENT } from "../../model/session.ts";
import type { Context, Session } from "./host.ts";

/** The engine's session for each of DSH's. It goes when DSH lets go of its own. */
export class Sessions {
  /** Where an agent last worked, which is the project that the dashboard starts from. */
  latestWorkspace: string | undefined;
  readonly #context: Context;
  readonly #runtime: Runtime;
  readonly #features: Features;
  readonly #sessions = new WeakMap<Session, AgentSession>();
  /** The root of each living sub-agent, by its id, so that its own sub-agents find it too. */
  readonly #roots = new Map<string, string>();
  readonly #pruning = new FinalizationRegistry<string>((id) => this.#roots.delete(id));

  constructor(context: Context, runtime: Runtime, features: Features) {
    this.#context = context;
    this.#runtime = runtime;
    this.#features = features;
  }

  /** A call with no agent behind it gets a session that lasts for that call. */
  of(session: Session | undefined): AgentSession {
    if (!session)
      return unsavedSession(this.#runtime, () => ({ host: "dsh", isAgent: true, cwd: process.cwd() }));
    const known = this.#sessions.get(session);
    if (known) return known;

    const { id, origin, parentSession } = session.header;
    const parent = origin === "subagent" ? parentSession : undefined;
    const root = parent === undefined ? id : (this.#roots.get(parent) ?? parent);
    if (root !== id) {
      this.#roots.set(id, root);
      this.#pruning.register(session, id);
    }
    const identify = (): Caller => this.#callerOf(session, root);
    const created: AgentSession = {
      host: this.#runtime,
      id: root,
      agent: root === id ? ROOT_AGENT : id,
      get caller() {
        return identify();
      },
      features: this.#features,
      conversations: this.#runtime.machine.state.conversations,
      recent: [],
    };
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
