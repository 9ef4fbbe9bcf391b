// Translates DSH's events for the session engine. No listener may throw: that would fail the turn, or end DSH.

import type { Runtime } from "../../app/runtime/runtime.ts";
import { answerWithin } from "../../app/sessions/engine.ts";
import { fieldsOf, stringOf } from "../../model/collections.ts";
import type { Happening, ToolCall } from "../../model/session-events.ts";
import { namedCall } from "../../rules/session/calls.ts";
import type { Context, Execution, Session, SessionEvent, ToolResult } from "./host.ts";
import { textIn, userMessage } from "./host.ts";
import { isReviewer } from "./run-agent.ts";
import type { Sessions } from "./sessions.ts";

const BRIEFING = "wikiskill_briefing";
/** The longest that a turn waits for the store. Sync is never waited for. */
const PATIENCE_MS = 4000;

/** Returns what to tell the agent. `translate` gives nothing for an event that is none of the engine's business. */
type Report = (
  session: Session | undefined,
  translate: () => Happening | undefined,
) => Promise<string | undefined>;

function reporter(runtime: Runtime, sessions: Sessions): Report {
  return (session, translate) =>
    runtime.attempt("Reading an event", async () => {
      const happening = session && !isReviewer(session) ? translate() : undefined;
      return happening && (await answerWithin(PATIENCE_MS, sessions.of(session), happening)).context;
    });
}

export function addBriefing(context: Context, runtime: Runtime, sessions: Sessions): void {
  const report = reporter(runtime, sessions);
  // DSH interpolates `{{...}}` in a section, and fails the turn on one it does not know. A variable's value is safe.
  context.systemPrompt.variable(BRIEFING, () => "");
  context.systemPrompt.section({ name: "wikiskill:briefing", order: 850, text: `{{${BRIEFING}}}` });
  // A variable's provider cannot wait for the store, but this hook can.
  context.on("system-prompt/assemble", async (assembly, { agent }, next) => {
    const briefing = await report(agent?.session, () => ({
      kind: "system-prompt",
      earlier: agent?.session.requestHeader()?.system,
      // A preset may drop our section.
      mayBeDropped: true,
    }));
    assembly.variables[BRIEFING] = briefing ?? "";
    return next();
  });
}

export function followConversation(context: Context, runtime: Runtime, sessions: Sessions): void {
  const report = reporter(runtime, sessions);

  context.on("agent/created", ({ agent: { session } }) => {
    void report(session, () => {
      const { origin, parentSession: parent } = session.header;
      sessions.of(session);
      if (origin === "subagent") return undefined;
      runtime.syncs.refresh();
      return parent === undefined ? undefined : { kind: "fork", parent, hasSystemPrompt: true };
    });
  });

  context.on("agent/pre-step", async ({ agent: { session }, messages }, next) => {
    const decision = await next();
    const note = await report(session, () => {
      // A sub-agent's task is marked as the user's too.
      if (session.header.origin === "subagent" || decision.kind !== "enter") return undefined;
      const text = textIn(
        messages.filter(({ source }) => source.kind === "user").flatMap(({ content }) => content),
      );
      return text ? { kind: "request", text } : undefined;
    });
    return note ? { ...decision, messages: [...(decision.messages ?? []), userMessage(note)] } : decision;
  });

  context.on("tools/post-execute", async (exec, result, next) => {
    const decision = await next();
    const note = await report(exec.agent?.session, () => {
      if (exec.name.startsWith("wikiskill_")) return undefined;
      const skill =
        exec.name === "skill" && !result.isError ? stringOf(fieldsOf(result.value).name) : undefined;
      return { kind: "after-tool", call: toolCallOf(exec, result), skills: skill ? [skill] : [] };
    });
    return note
      ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), userMessage(note)] }
      : decision;
  });

  context.on("agent/turn-stopping", async ({ agent }) => {
    const ask = await report(agent.session, () =>
      runtime.settings.askAtTurnEnd && agent.session.header.origin !== "subagent"
        ? { kind: "turn-end", canContinue: true }
        : undefined,
    );
    if (ask) await runtime.attempt("Asking again", async () => agent.steer(userMessage(ask)));
  });

  context.on("session/event", (session, event) => {
    const { type, data } = event;
    if (!["assistant/message", "user/message", "compaction/end", "turn/end"].includes(type)) return;
    void report(session, () => happeningOf(session, event));
    if (type === "turn/end" && data.reason?.kind === "error")
      void report(session, () => ({
        kind: "turn-failed",
        error: data.reason?.error?.message ?? "The turn failed.",
      }));
  });
}

function happeningOf(session: Session, { type, data }: SessionEvent): Happening | undefined {
  switch (type) {
    case "assistant/message":
      return { kind: "prompt-sent", prompt: session.requestHeader()?.system ?? "" };
    case "user/message":
      return data.source?.kind === "skill-invocation" && data.source.name
        ? { kind: "skill-named", skill: data.source.name }
        : undefined;
    case "compaction/end":
      return data.error === undefined ? { kind: "compacting", hasSystemPrompt: true } : undefined;
    default:
      return session.header.origin === "subagent" ? undefined : { kind: "turn-end" };
  }
}

/** To DSH a shell command that exits non-zero is a success. */
function toolCallOf(
  { name: tool, arguments: args }: Execution,
  { isError, error, value }: ToolResult,
): ToolCall {
  const { exitCode, timedOut, stdout, stderr, sandbox, kind } = fieldsOf(value);
  const call = namedCall(tool, args);
  if (isError) return { ...call, outcome: "failed", output: error?.message ?? "" };
  if (kind === "background") return { ...call, outcome: "started", output: "" };

  const printed = [fieldsOf(stdout).text, fieldsOf(stderr).text, fieldsOf(sandbox).denied && "(sandbox)"];
  const output = printed.filter(Boolean).join("\n");
  if (timedOut) return { ...call, outcome: "failed", output: output || "timed out" };
  return typeof exitCode === "number" && exitCode !== 0
    ? { ...call, outcome: "failed", output: output || `exit code ${exitCode}` }
    : { ...call, outcome: "succeeded", output };
}
