// The part of DSH that the plugin uses. DSH's own packages change between releases, so none is imported.

import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Tool } from "../../app/tools/tools.ts";

export interface Block {
  type: string;
  text?: string;
  /** Of a tool's result. */
  content?: Block[];
  isError?: boolean;
}

export interface Message {
  id: string;
  role: "user";
  content: Block[];
  source: { kind: string; name?: string };
}

export interface Session {
  header: { id: string; cwd?: string; parentSession?: string; origin?: "subagent" };
  /** What the model was last sent. */
  requestHeader(): { system?: string; config: { provider?: string; model?: string } } | undefined;
}

export interface Agent {
  session: Session;
  /** While its turn is stopping, this gives it another step. */
  steer(message: Message): void;
}

export interface Execution {
  name: string;
  arguments: unknown;
  agent?: Agent;
}

export interface ToolResult {
  isError: boolean;
  error?: { message: string };
  value?: unknown;
}

/** The `data` of the events that the plugin reads. */
export interface SessionEvent {
  type: string;
  data: Partial<Message> & {
    message?: { content: Block[] };
    name?: string;
    arguments?: string;
    /** Of a compaction that failed. */
    error?: unknown;
    reason?: { kind: string; error?: { message?: string } };
  };
}

type Next<Decision> = () => Promise<Decision>;

interface Assembly {
  variables: Record<string, string | undefined>;
}

interface Events {
  "agent/created"(event: { agent: Agent }): void;
  "agent/pre-step"(
    event: { agent: Agent; messages: Message[] },
    next: Next<{ kind: string; messages?: Message[] }>,
  ): Promise<unknown>;
  "agent/turn-stopping"(event: { agent: Agent }): Promise<void>;
  "session/event"(session: Session, event: SessionEvent): void;
  "system-prompt/assemble"(
    assembly: Assembly,
    context: { agent?: Agent },
    next: Next<Assembly>,
  ): Promise<Assembly>;
  "tools/result"(exec: Execution, result: ToolResult): void;
  "tools/post-execute"(
    exec: Execution,
    result: ToolResult,
    next: Next<{ additionalContexts?: Message[] }>,
  ): Promise<unknown>;
}

export interface CommandResult {
  kind: "success" | "error";
  text: string;
}

interface HostTool {
  name: string;
  description: string;
  parameters: object;
  output: { schema: object; render(args: unknown, value: unknown): Block[] };
  execute(args: unknown, exec: Execution): Promise<unknown>;
}

interface Agents {
  create(options: {
    sessionId: string;
    meta: object;
    agentOptions: object;
    setup(own: Context): void;
  }): Promise<{
    agent: { followup(message: Message): void; whenIdle(): Promise<void> };
    dispose(): Promise<void>;
  }>;
}

export interface Context {
  /** The profile's folder. */
  baseUrl?: string;
  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void;
  effect(start: () => () => unknown): void;
  inject(services: string[], use: (context: Context) => void): void;
  get(service: "workingDirectory"): { get(session: Session): string | undefined } | undefined;
  get(service: "connection"): { requestRejection?(request: IncomingMessage): number | undefined } | undefined;
  get(service: "agents"): Agents | undefined;
  tools: {
    register(tool: HostTool): void;
    restrict(filter: { allow: string[] }): void;
    /** A string denies the call. */
    guard(judge: (exec: Execution) => string | undefined): void;
  };
  systemPrompt: {
    variable(name: string, provider: () => string): void;
    section(section: { name: string; order: number; text: string; complete?: boolean }): void;
    suppressRuntimeContext(): void;
  };
  webServer: {
    register(route: {
      kind: "prefix";
      path: string;
      handler(request: IncomingMessage, response: ServerResponse): unknown;
    }): () => void;
  };
  commands: {
    register(command: {
      name: string;
      description: string;
      input: { hint: string };
      handler(invocation: { agent?: Agent; rawInput: string }): Promise<CommandResult>;
    }): void;
  };
}

export function userMessage(text: string): Message {
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source: { kind: "wikiskill" } };
}

export function textIn(blocks: readonly Block[] = []): string {
  return blocks.flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
}

export function toolOf(
  { name, description, parameters }: Omit<Tool, "call">,
  execute: HostTool["execute"],
): HostTool {
  const render = (_: unknown, value: unknown): Block[] => [{ type: "text", text: JSON.stringify(value) }];
  return { name, description, parameters, output: { schema: { type: "object" }, render }, execute };
}
