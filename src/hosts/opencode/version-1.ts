import type { Call, Fields, HookClient } from "./hook-client.ts";

interface Part {
  type: string;
  tool?: string;
  callID?: string;
  sessionID: string;
  state?: { status: string; input?: unknown; error?: string };
}

interface BusEvent {
  type: string;
  properties: Call & { info?: { id: string; parentID?: string } };
}

/** What OpenCode 1 gives a plugin. */
export interface PluginInput {
  directory: string;
  client?: { tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> } };
}

/** The callbacks of a plugin of OpenCode 1. */
export function callbacksFor(client: HookClient, host: PluginInput): object {
  client.show = async (message) => host.client?.tui.showToast({ body: { message, variant: "info" } });
  /** By call id. A tool that throws skips the usual callback, so its note is added to each later request. */
  const notes = new Map<string, string | undefined>();
  /** The event of a compaction's end may come later than the next request, so its callback counts first. */
  const announced = new Set<string>();

  return {
    async config(config: { mcp?: Fields }) {
      const server = client.serverInPlaceOf(config.mcp?.wikiskill);
      if (server) config.mcp = { ...config.mcp, wikiskill: server };
    },

    async event({ event }: { event: BusEvent }) {
      const { info, sessionID } = event.properties;
      if (event.type === "session.created" && info?.parentID) client.parents.set(info.id, info.parentID);
      if (event.type === "session.compacted" && !announced.delete(sessionID))
        client.noteCompaction(sessionID);
      if (event.type === "session.idle") client.endTurn(sessionID);
    },

    async "experimental.session.compacting"({ sessionID }: Call) {
      announced.add(sessionID);
      client.noteCompaction(sessionID);
    },

    async "experimental.chat.system.transform"(
      { sessionID }: Partial<Call>,
      { system }: { system: string[] },
    ) {
      const briefing = sessionID && (await client.briefing(sessionID));
      // Each entry becomes a system message of its own, and strict chat templates refuse a second one.
      if (briefing) system.push([...system.splice(-1), briefing].join("\n\n"));
    },

    async "chat.message"(
      { sessionID }: Call,
      { message, parts }: { message: { id: string; model?: Fields }; parts: Fields[] },
    ) {
      const text = await client.answerRequest(
        sessionID,
        parts.filter(({ type }) => type === "text"),
        message.model,
      );
      const id = `${parts.at(-1)?.id ?? "prt_"}w`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "command.execute.before"(input: Call & Fields) {
      await client.ask("command.execute.before", input);
    },

    async "tool.execute.before"(input: Call & Fields, output: { args: Fields }) {
      const { denial, arguments: args } = await client.ask("tool.execute.before", input, output);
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
      const { context } = await client.ask("tool.execute.after", input, result);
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
            notes.set(
              callID,
              (await client.ask("tool.execute.after", input, { error: state.error })).context,
            );
          }
          const note = notes.get(callID);
          if (note && !state.error?.includes(note)) state.error = `${state.error}\n\n${note}`;
        }
      }
    },

    dispose: () => client.close(),
  };
}
