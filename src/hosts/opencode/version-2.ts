import { setTimeout as sleep } from "node:timers/promises";
import { textOfParts } from "../../importers/transcripts/steps.ts";
import type { Call, Fields, HookClient } from "./hook-client.ts";

type Text = { type: "text"; text: string };
type ToolCall = Call & { tool: string; id: string; input: unknown };

// The part of OpenCode 2's plugin API that is used here.
interface SessionHooks {
  compaction: Call;
  prompt: Call & { messageID: string; prompt: { text: string; skills?: { id: string }[] } };
  context: Call & { system: Text[]; messages: { id?: string; content: object[] }[] };
}
interface ToolHooks {
  "execute.before": ToolCall;
  "execute.after": ToolCall & {
    result?: { content?: string | object[]; metadata?: Fields };
    error?: { message: string };
  };
}
type Hooks<Events> = <Name extends keyof Events>(
  name: Name,
  hook: (event: Events[Name]) => Promise<void>,
) => Promise<unknown>;
export interface Context {
  location: { directory: string };
  session: { hook: Hooks<SessionHooks>; get(call: Call): Promise<{ parentID?: string }> };
  tool: { hook: Hooks<ToolHooks>; list(): Promise<readonly { id: string }[]> };
  mcp: {
    transform(
      edit: (servers: { get(name: string): unknown; set(name: string, server: Fields): void }) => void,
    ): Promise<unknown>;
  };
  event: {
    subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string; data?: Partial<Call> }>;
  };
}

/** OpenCode sends its first request without the tools of a server that is still starting. */
const SERVER_WAIT_MS = 3000;

/** Sets up a plugin of OpenCode 2, and returns what ends it. */
export async function register(client: HookClient, context: Context): Promise<() => Promise<void>> {
  /** The service runs one plugin for each project, and each hears the events of all. */
  const ownSessions = new Set<string>();
  const meet = async (sessionID: string): Promise<void> => {
    if (ownSessions.has(sessionID)) return;
    ownSessions.add(sessionID);
    const { parentID } = await context.session.get({ sessionID }).catch(() => ({ parentID: undefined }));
    if (!parentID) return;
    client.parents.set(sessionID, parentID);
    await meet(parentID);
  };

  await context.mcp.transform((servers) => {
    const server = client.serverInPlaceOf(servers.get("wikiskill"));
    // In code mode, a tool can be called only from a script that the model writes.
    if (server) servers.set("wikiskill", { codemode: false, ...server });
  });
  await hookRequests(client, context, meet);
  await hookTools(client, context);

  const listening = new AbortController();
  const listen = async (): Promise<void> => {
    for await (const { type, data: { sessionID = "" } = {} } of context.event.subscribe(listening)) {
      if (!ownSessions.has(sessionID)) continue;
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) client.endTurn(sessionID);
    }
  };
  listen().catch(() => {});
  return () => {
    listening.abort();
    return client.close();
  };
}

async function hookRequests(
  client: HookClient,
  context: Context,
  meet: (sessionID: string) => Promise<void>,
): Promise<void> {
  /** By message id. They are added to each request, since the prompt's own text is shown as the user's. */
  const pointers = new Map<string | undefined, string>();
  let toolsOffered: Promise<void> | undefined;

  await context.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    toolsOffered ??= waitForTools(context).catch(() => {});
    await meet(sessionID);
    const answer = await client.answerRequest(sessionID, [{ type: "text", text: prompt.text }]);
    if (answer) pointers.set(messageID, answer);
    for (const { id } of prompt.skills ?? [])
      await client.ask("command.execute.before", { sessionID, command: id });
    await toolsOffered;
  });

  // The event of its end may come later than the next request.
  await context.session.hook("compaction", async ({ sessionID }) => client.noteCompaction(sessionID));

  await context.session.hook("context", async ({ sessionID, system, messages }) => {
    await meet(sessionID);
    const briefing = await client.briefing(sessionID);
    if (briefing) system.push({ type: "text", text: briefing });
    for (const [index, message] of messages.entries()) {
      const text = pointers.get(message.id);
      if (text) messages[index] = { ...message, content: [...message.content, { type: "text", text }] };
    }
  });
}

async function hookTools(client: HookClient, { tool }: Context): Promise<void> {
  await tool.hook("execute.before", async (call) => {
    const input = { sessionID: call.sessionID, tool: call.tool, callID: call.id };
    const { denial, arguments: args } = await client.ask("tool.execute.before", input, { args: call.input });
    if (denial) throw new Error(denial);
    if (args) call.input = args;
  });

  await tool.hook("execute.after", async (call) => {
    const { result, error } = call;
    const input = { sessionID: call.sessionID, tool: call.tool, callID: call.id, args: call.input };
    const outcome = {
      output: textOfParts(result?.content),
      metadata: { exit: result?.metadata?.exit },
      error: error?.message,
    };
    const { context: text } = await client.ask("tool.execute.after", input, outcome);
    if (!text) return;
    if (error) error.message = `${error.message}\n\n${text}`;
    const content =
      typeof result?.content === "string"
        ? [{ type: "text", text: result.content }]
        : (result?.content ?? []);
    if (result) call.result = { ...result, content: [...content, { type: "text", text }] };
  });
}

async function waitForTools({ tool }: Context): Promise<void> {
  const until = Date.now() + SERVER_WAIT_MS;
  while (Date.now() < until && !(await tool.list()).some(({ id }) => id.includes("wikiskill")))
    await sleep(50);
}
