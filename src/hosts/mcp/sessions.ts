import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Caller } from "../../app/machine/caller.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import { AgentSession } from "../../app/sessions/agent-session.ts";
import type { Tool } from "../../app/sessions/tools.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Declaration } from "../../model/guard.ts";
import { withPaths } from "../../model/guard.ts";
import type { Conversation, SessionState } from "../../model/session.ts";
import { newSessionState, ROOT_AGENT } from "../../model/session.ts";
import { expandPath, homeOf, withTilde } from "../../system/environment.ts";

const HABITS = { recall: false, nudge: false };

/** Tells which conversation a tool call belongs to. One server may outlive a conversation, or serve several. */
export class McpSessions {
  caller: Caller;
  /** For a client whose hooks keep no conversation. */
  readonly own: AgentSession;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    const defaultSession = runtime.machine.options.env.CLAUDE_CODE_SESSION_ID || randomUUID();
    this.caller = { host: "mcp", isAgent: true, cwd: process.cwd(), defaultSession };
    this.own = new AgentSession(runtime, () => this.caller, HABITS);
  }

  /** Codex names the conversation in `meta`. For the others, a hook has put it into the arguments. */
  async call(
    tool: Tool,
    args: Record<string, unknown> = {},
    meta: unknown,
  ): Promise<Record<string, unknown>> {
    const { machine } = this.#runtime;
    const { env } = machine.options;
    const { sessionId: told, "x-codex-turn-metadata": turn } = fieldsOf(meta);
    const id = stringOf(told) ?? stringOf(args.sessionId) ?? this.caller.defaultSession ?? "";
    const saved = machine.state.conversations.read(id);
    if (!saved && told === undefined) return tool.call(this.own, args);

    // As a plugin of Codex, the server is started in the plugin's own folder.
    const isMisplaced = resolve(this.caller.cwd) === resolve(machine.options.packageDir);
    const [workspace] = Object.keys(fieldsOf(fieldsOf(turn).workspaces));
    const cwd = saved?.folder
      ? expandPath(saved.folder, env)
      : isMisplaced
        ? (workspace ?? homeOf(env))
        : this.caller.cwd;
    const caller = { ...this.caller, cwd, session: id, model: stringOf(fieldsOf(turn).model) };
    const session = new AgentSession(
      this.#runtime,
      () => caller,
      HABITS,
      undefined,
      saved && stateForTools(saved),
    );
    const reply = await tool.call(session, args);
    await this.#saveDeclarations(id, session.declarations);
    return reply;
  }

  /** The hook that judges the next command is another process. */
  async #saveDeclarations(id: string, declarations: readonly Declaration[]): Promise<void> {
    const { identity, options, state } = this.#runtime.machine;
    for (const declaration of declarations) {
      const saved =
        declaration.kind === "publish"
          ? await identity.redactor().fields(declaration)
          : withPaths(declaration, (path) => withTilde(path, options.env));
      await state.conversations.update(id, (conversation) => conversation.declarations.push(saved));
    }
  }
}

/** A call does not say which sub-agent made it, so it gets the hints of them all. */
function stateForTools({ agents }: Conversation): SessionState {
  const signals = Object.values(agents).flatMap((state) => state.signals);
  return { ...(agents[ROOT_AGENT] ?? newSessionState()), signals };
}
