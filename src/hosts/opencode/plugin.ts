// Runs inside OpenCode, on Bun. It decides nothing: each callback is handed to `wikiskill hook opencode`.

import { fileURLToPath } from "node:url";
import { fieldsOf, itemsOf } from "../../model/collections.ts";
import type { Answer } from "../../model/session-events.ts";
import { run } from "../../system/process.ts";

type Fields = Record<string, unknown>;
type Call = { sessionID: string };

interface Part {
  type: string;
  tool?: string;
  callID?: string;
  sessionID: string;
  state?: { status: string; input?: unknown; error?: string };
}

const CLI = fileURLToPath(new URL("cli.js", import.meta.url));
/** The hook gives up by itself long before this. */
const TIMEOUT_MS = 30_000;

/** `setup` says which Node to run. Installed as a package, it takes the one on PATH. */
export function pluginWith(
  node: string,
  flags: readonly string[],
): (context: { directory: string }) => Promise<object> {
  return async ({ directory }) => {
    const parents = new Map<string, string>();
    const briefings = new Map<string, string>();
    /** By call id. A tool that throws skips the usual callback, so its note is added to each later request. */
    const notes = new Map<string, string | undefined>();
    const endings: Promise<unknown>[] = [];

    const rootOf = (id: string): string => (parents.has(id) ? rootOf(parents.get(id) ?? "") : id);
    const ask = async (hook: string, input: Call & Fields, output?: object): Promise<Answer> => {
      try {
        const payload = JSON.stringify({ hook, input, output, directory, rootID: rootOf(input.sessionID) });
        const options = { env: process.env, input: payload, silenceMs: TIMEOUT_MS };
        const { stdout } = await run(node, [CLI, "hook", "opencode", ...flags], options);
        return JSON.parse(stdout.toString() || "{}");
      } catch {
        // A throw would fail the user's tool call.
        return {};
      }
    };

    return {
      async config(config: { mcp?: Fields }) {
        // The user's own server stays. That of `setup` takes the place of the package's.
        const present = fieldsOf(config.mcp?.wikiskill).command;
        if (present !== undefined && !itemsOf(present).includes("--plugin")) return;
        config.mcp = { ...config.mcp, wikiskill: { type: "local", command: [node, CLI, "mcp", ...flags] } };
      },

      async event({
        event,
      }: {
        event: { type: string; properties: Call & { info?: { id: string; parentID?: string } } };
      }) {
        const { info, sessionID } = event.properties;
        if (event.type === "session.created" && info?.parentID) parents.set(info.id, info.parentID);
        if (event.type === "session.idle") endings.push(ask(event.type, { sessionID }));
      },

      async "experimental.chat.system.transform"({ sessionID }: Partial<Call>, output: { system: string[] }) {
        if (!sessionID) return;
        const briefing =
          briefings.get(sessionID) ??
          (await ask("experimental.chat.system.transform", { sessionID })).context;
        if (!briefing) return;
        briefings.set(sessionID, briefing);
        output.system.push(briefing);
      },

      async "chat.message"({ sessionID }: Call, output: { message: { id: string }; parts: Fields[] }) {
        // The briefing comes first, so that no pointer repeats one of its lessons.
        if (!briefings.has(sessionID)) await ask("experimental.chat.system.transform", { sessionID });
        const parts = output.parts.filter(({ type }) => type === "text");
        const { context: text } = await ask("chat.message", { sessionID }, { parts });
        const id = `${output.parts.at(-1)?.id ?? "prt_"}w`;
        if (text)
          output.parts.push({
            id,
            sessionID,
            messageID: output.message.id,
            type: "text",
            text,
            synthetic: true,
          });
      },

      async "command.execute.before"(input: Call & Fields) {
        await ask("command.execute.before", input);
      },

      async "tool.execute.before"(input: Call & Fields, output: { args: Fields }) {
        const { denial, arguments: args } = await ask("tool.execute.before", input, output);
        if (denial) {
          notes.set(String(input.callID), undefined);
          throw new Error(denial);
        }
        if (args) Object.assign(output.args, args);
      },

      async "tool.execute.after"(
        input: Call & Fields,
        output: { output?: string; content?: object[]; metadata?: Fields },
      ) {
        const result = { output: output.output, metadata: { exit: output.metadata?.exit } };
        const { context } = await ask("tool.execute.after", input, result);
        if (context && output.content) output.content.push({ type: "text", text: context });
        else if (context) output.output = `${output.output}\n\n${context}`;
      },

      async "experimental.chat.messages.transform"(
        _: unknown,
        { messages }: { messages: { parts: Part[] }[] },
      ) {
        for (const message of messages) {
          for (const { tool, callID, sessionID, state } of message.parts) {
            if (!callID || state?.status !== "error") continue;
            if (!notes.has(callID) && message === messages.at(-1)) {
              const input = { sessionID, tool, args: state.input };
              notes.set(callID, (await ask("tool.execute.after", input, { error: state.error })).context);
            }
            const note = notes.get(callID);
            if (note && !state.error?.includes(note)) state.error = `${state.error}\n\n${note}`;
          }
        }
      },

      async dispose() {
        await Promise.all(endings);
      },
    };
  };
}
