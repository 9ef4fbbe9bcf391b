// The part of DSH that the plugin uses. DSH's own packages change between releases, so none is imported.

export interface Message {
  id: string;
  role: "user";
  content: { type: string; text?: string }[];
  source: { kind: string; name?: string };
}

export interface Session {
  header: { id: string; cwd?: string; parentSession?: string; origin?: "subagent" };
  /** What the model was last sent. */
  requestHeader(): { system?: string; config: { model?: string } } | undefined;
}

export interface Agent {
  session: Session;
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
  data: Partial<Message> & { reason?: { kind: string; error?: { message?: string } } };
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
  "session/event"(session: Session, event: SessionEvent): void;
  "system-prompt/assemble"(
    assembly: Assembly,
    context: { agent?: Agent },
    next: Next<Assembly>,
  ): Promise<Assembly>;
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

export interface Context {
  /** The profile's folder. */
  baseUrl?: string;
  on<Name extends keyof Events>(name: Name, listener: Events[Name]): void;
  effect(start: () => () => Promise<void>): void;
  inject(services: string[], use: (context: Context) => void): void;
  get(service: "workingDirectory"): { get(session: Session): string | undefined } | undefined;
  tools: {
    register(tool: {
      name: string;
      description: string;
      parameters: object;
      output: { schema: object; render(args: unknown, value: unknown): Message["content"] };
      execute(args: unknown, exec: Execution): Promise<unknown>;
    }): void;
  };
  systemPrompt: {
    variable(name: string, provider: () => string): void;
    section(section: { name: string; order: number; text: string }): void;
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
