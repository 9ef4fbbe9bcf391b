// Runs inside OpenCode, on Bun. It decides nothing: each callback goes to a running server, or else to
// `wikiskill hook opencode`.

import { fileURLToPath } from "node:url";
import { fieldsOf, itemsOf } from "../../model/collections.ts";
import type { Answer } from "../../model/session-events.ts";
import { connectToServer } from "../../system/channel.ts";
import { defaultRoot } from "../../system/environment.ts";
import { run } from "../../system/process.ts";
import { askServer } from "../hooks/client.ts";

export type Fields = Record<string, unknown>;
export type Call = { sessionID: string };

const CLI = fileURLToPath(new URL("cli.js", import.meta.url));
/** The hook gives up by itself long before this. */
const TIMEOUT_MS = 60_000;

/** Both versions of OpenCode speak to the hook in the words of the first. */
export class HookClient {
  /** Of each sub-agent's session. */
  readonly parents = new Map<string, string>();
  /** Shows the person a line, where OpenCode lets a plugin do that. */
  show: ((line: string) => Promise<unknown>) | undefined;
  readonly #briefings = new Map<string, string>();
  readonly #compacted = new Set<string>();
  readonly #endings = new Set<Promise<unknown>>();
  readonly #node: string;
  readonly #flags: readonly string[];
  readonly #directory: string;

  constructor(node: string, flags: readonly string[], directory: string) {
    this.#node = node;
    this.#flags = flags;
    this.#directory = directory;
  }

  /** Undefined where the user's own server stays. That of `setup` takes the place of the package's. */
  serverInPlaceOf(present: unknown): Fields | undefined {
    const { command } = fieldsOf(present);
    if (command !== undefined && !itemsOf(command).includes("--plugin")) return undefined;
    return {
      ...fieldsOf(present),
      type: "local",
      command: [this.#node, CLI, "mcp", ...this.#flags.filter((flag) => flag === "--plugin")],
    };
  }

  async ask(hook: string, input: Call & Fields, output?: object): Promise<Answer> {
    const rootID = this.#rootOf(input.sessionID);
    try {
      const payload = JSON.stringify({ hook, input, output, directory: this.#directory, rootID });
      const printed = (await this.#askServer(payload)) ?? (await this.#askProcess(payload));
      const answer: Answer = JSON.parse(printed || "{}");
      if (answer.notice) this.show?.(answer.notice).catch(() => {});
      return answer;
    } catch {
      // A throw would fail the user's tool call.
      return {};
    }
  }

  /** OpenCode builds its system prompt anew for each request. The briefing keeps its bytes until a compaction. */
  async briefing(sessionID: string): Promise<string | undefined> {
    if (this.#compacted.delete(sessionID)) {
      this.#briefings.delete(sessionID);
      await this.ask("session.compacted", { sessionID });
    }
    const briefing =
      this.#briefings.get(sessionID) ??
      (await this.ask("experimental.chat.system.transform", { sessionID })).context;
    if (briefing) this.#briefings.set(sessionID, briefing);
    return briefing;
  }

  /** The briefing comes first, so that no pointer repeats one of its lessons. */
  async answerRequest(
    sessionID: string,
    parts: readonly Fields[],
    model?: unknown,
  ): Promise<string | undefined> {
    await this.briefing(sessionID);
    return (await this.ask("chat.message", { sessionID, model }, { parts })).context;
  }

  noteCompaction(sessionID: string): void {
    this.#compacted.add(sessionID);
  }

  endTurn(sessionID: string): void {
    const ending: Promise<unknown> = this.ask("session.idle", { sessionID }).then(() =>
      this.#endings.delete(ending),
    );
    this.#endings.add(ending);
  }

  /** A run may end right after a compaction, and the next one must know of it. */
  async close(): Promise<void> {
    const compactions = [...this.#compacted].map((sessionID) => this.ask("session.compacted", { sessionID }));
    await Promise.all([...this.#endings, ...compactions]);
  }

  /** Undefined if no server answers. */
  async #askServer(payload: string): Promise<string | undefined> {
    const env = { ...process.env };
    const server = await connectToServer(defaultRoot(env)).catch(() => undefined);
    if (!server) return undefined;
    let printed = "";
    const request = { named: "opencode", flags: this.#flags, payload, env, folder: this.#directory };
    const isAnswered = await askServer(server, request, async (output) => {
      printed = output;
      return true;
    });
    return isAnswered ? printed : undefined;
  }

  async #askProcess(payload: string): Promise<string> {
    const options = { env: process.env, input: payload, silenceMs: TIMEOUT_MS };
    return (await run(this.#node, [CLI, "hook", "opencode", ...this.#flags], options)).stdout.toString();
  }

  #rootOf(id: string): string {
    const parent = this.parents.get(id);
    return parent ? this.#rootOf(parent) : id;
  }
}
