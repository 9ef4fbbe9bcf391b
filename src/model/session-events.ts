// What happens in an agent's conversation, and what it is answered, in words that belong to no host.

export interface ToolCall {
  tool: string;
  /** Present if the tool is a shell. */
  command?: string;
  /** As far as the host knows. `started` is a command that goes on in the background. */
  outcome: "succeeded" | "failed" | "started";
  /** What a command printed, or another tool's error. */
  output: string;
  /** The files that the tool names, and whether it changes them. */
  files?: readonly string[];
  isEdit?: boolean;
  /** Other paths that it names, first of all the folder that it runs or searches in. */
  places?: readonly string[];
  /** What an edit takes out and puts in, or its patch. */
  change?: string;
}

export type Happening =
  /** `emptied` is a clear or a compaction. */
  | { kind: "start"; how: "new" | "resumed" | "emptied" }
  /** A copy of another conversation begins. Not every host says of which. */
  | { kind: "fork"; parent?: string; hasSystemPrompt?: boolean }
  /**
   * The host builds its system prompt anew for each request, and asks for the briefing each time. `earlier` is the
   * prompt of a resumed session. With `mayBeDropped`, the briefing counts as told only after a `prompt-sent`.
   */
  | { kind: "system-prompt"; earlier?: string; mayBeDropped?: boolean }
  | { kind: "prompt-sent"; prompt: string }
  /** The context is being emptied. The briefing comes with the next event, or with `hasSystemPrompt` in the next prompt. */
  | { kind: "compacting"; hasSystemPrompt?: boolean }
  /** A person's message. With `mayBeFirst`, no start has come before it. `skills` are those that it may call by name. */
  | { kind: "request"; text: string; files?: readonly string[]; skills?: string[]; mayBeFirst?: boolean }
  /** The host's own message in a person's place, such as a background task's report. */
  | { kind: "report" }
  | { kind: "skill-named"; skill: string }
  | { kind: "before-tool"; name: string; arguments: unknown }
  | { kind: "after-tool"; call: ToolCall; skills?: string[] }
  | { kind: "before-own-tool"; arguments: unknown }
  /** The agent has recorded or corrected a lesson. */
  | { kind: "recorded" }
  /** With `canContinue`, the host would give the agent another step to act on an answer. `said` is its last message. */
  | { kind: "turn-end"; canContinue?: boolean; said?: string }
  | { kind: "turn-failed"; error: string };

/** A happening, as a hook reports it. */
export type SessionEvent = Happening & {
  /** The root session. */
  session: string;
  agent: string;
  cwd: string;
  provider?: string;
  model?: string;
};

export interface Answer {
  /** For the agent to read. At a turn's end, it is why the turn should go on. */
  context?: string;
  /** For the person to read. The model must not get it. */
  notice?: string;
  /** Why the call must not run. */
  denial?: string;
  /** In place of the call's own. */
  arguments?: Record<string, unknown>;
}
