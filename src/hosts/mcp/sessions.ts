import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import type { Caller } from "../../app/machine/caller.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { AgentSession } from "../../app/sessions/agent-session.ts";
import { unsavedSession } from "../../app/sessions/agent-session.ts";
import type { Tool } from "../../app/tools/tools.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import { homeOf } from "../../system/environment.ts";

/** Tells which conversation a tool call belongs to. One server may outlive a conversation, or serve several. */
export class McpSessions {
  caller: Caller;
  /** For a client whose hooks keep no conversation. */
  own: AgentSession;
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    const defaultSession = runtime.machine.options.env.CLAUDE_CODE_SESSION_ID || randomUUID();
    this.caller = { host: "mcp", isAgent: true, cwd: process.cwd(), defaultSession };
    this.own = unsavedSession(runtime, () => this.caller);
  }

  /** The client has said where its agent works. What it was told before that was another project's. */
  moveTo(workspace: Pick<Caller, "cwd" | "otherFolders">): void {
    if (workspace.cwd !== this.caller.cwd) this.own = unsavedSession(this.#runtime, () => this.caller);
    this.caller = { ...this.caller, ...workspace };
  }

  /** Codex names the conversation in `meta`. For the others, a hook has put it into the arguments. */
  call(tool: Tool, args: Record<string, unknown> = {}, meta: unknown): Promise<Record<string, unknown>> {
    const { options, state } = this.#runtime.machine;
    const { conversations } = state;
    const { sessionId: told, "x-codex-turn-metadata": turn } = fieldsOf(meta);
    const id = stringOf(told) ?? stringOf(args.sessionId) ?? this.caller.defaultSession ?? "";
    if (told === undefined && !conversations.read(id)) return tool.call(this.own, args);

    // As a plugin of Codex, the server is started in the plugin's own folder.
    const isMisplaced = resolve(this.caller.cwd) === resolve(options.packageDir);
    const [workspace = homeOf(options.env)] = Object.keys(fieldsOf(fieldsOf(turn).workspaces));
    const cwd = isMisplaced ? workspace : this.caller.cwd;
    const caller = { ...this.caller, cwd, session: id, model: stringOf(fieldsOf(turn).model) };
    return tool.call({ ...this.own, id, caller, conversations }, args);
  }
}
