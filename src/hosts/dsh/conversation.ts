import type { Runtime } from "../../app/runtime/runtime.ts";
import type { ToolCall } from "../../app/sessions/agent-session.ts";
import { fieldsOf } from "../../model/collections.ts";
import { filesReadBy, programOf } from "../../rules/session/shell.ts";
import { type Context, type Execution, type Session, type ToolResult, textIn, userMessage } from "./host.ts";
import { isReviewer } from "./run-agent.ts";
import type { Sessions } from "./sessions.ts";

// Every listener does its work inside `runtime.attempt`: a throw would fail the turn, and a stray rejection would end DSH.

const BRIEFING = "wikiskill_briefing";

export function addBriefing(context: Context, runtime: Runtime, sessions: Sessions): void {
  // DSH interpolates `{{...}}` in a section, and fails the turn on one it does not know. A variable's value is safe.
  context.systemPrompt.variable(BRIEFING, () => "");
  context.systemPrompt.section({ name: "wikiskill:briefing", order: 850, text: `{{${BRIEFING}}}` });
  // A variable's provider cannot wait for the store, but this hook can.
  context.on("system-prompt/assemble", async (assembly, { agent }, next) => {
    const briefing =
      agent &&
      !isReviewer(agent.session) &&
      (await runtime.attempt("Briefing", () =>
        sessions.of(agent.session).briefing(agent.session.requestHeader()?.system),
      ));
    assembly.variables[BRIEFING] = briefing || "";
    return next();
  });
}

export function followConversation(
  context: Context,
  runtime: Runtime,
  sessions: Sessions,
  withReceipts: boolean,
): void {
  const noteLoad = async (
    session: Session,
    skill: unknown,
    via: "skill-load" | "name-gesture",
  ): Promise<void> => {
    if (withReceipts && typeof skill === "string") await sessions.of(session).onSkillLoad(skill, via);
  };

  context.on("agent/created", ({ agent }) => {
    void runtime.attempt("Starting a session", async () => {
      sessions.of(agent.session);
      if (agent.session.header.origin !== "subagent") runtime.syncs.refresh();
    });
  });

  context.on("agent/pre-step", async ({ agent, messages }, next) => {
    const decision = await next();
    const note = await runtime.attempt("Reading a request", async () => {
      // A sub-agent's task is marked as the user's too.
      const typed =
        agent.session.header.origin === "subagent"
          ? []
          : messages.filter(({ source }) => source.kind === "user");
      const text = textIn(typed.flatMap(({ content }) => content));
      return text && decision.kind === "enter" ? sessions.of(agent.session).onRequest(text) : undefined;
    });
    return note ? { ...decision, messages: [...(decision.messages ?? []), userMessage(note)] } : decision;
  });

  context.on("tools/post-execute", async (exec, result, next) => {
    const decision = await next();
    const note = await runtime.attempt("Reading a tool's result", async () => {
      if (!exec.agent || isReviewer(exec.agent.session) || exec.name.startsWith("wikiskill_"))
        return undefined;
      if (exec.name === "skill" && !result.isError)
        await noteLoad(exec.agent.session, fieldsOf(result.value).name, "skill-load");
      return sessions.of(exec.agent.session).onToolCall(toolCallOf(exec, result));
    });
    return note
      ? { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), userMessage(note)] }
      : decision;
  });

  context.on("session/event", (session, { type, data }) => {
    if (!["assistant/message", "user/message", "turn/end"].includes(type) || isReviewer(session)) return;
    void runtime.attempt("Reading an event", async () => {
      // A preset may drop our section, so what counts is the prompt that the model answered.
      if (type === "assistant/message") sessions.of(session).delivered(session.requestHeader()?.system ?? "");
      if (data.source?.kind === "skill-invocation") await noteLoad(session, data.source.name, "name-gesture");
      if (data.reason?.kind === "error")
        await sessions.of(session).notice("step-error", data.reason.error?.message ?? "The turn failed.");
      if (type === "turn/end" && session.header.origin !== "subagent") await sessions.of(session).afterTurn();
    });
  });
}

/** To DSH a shell command that exits non-zero is a success. */
function toolCallOf({ name, arguments: args }: Execution, { isError, error, value }: ToolResult): ToolCall {
  const { command, file_path: file } = fieldsOf(args);
  const program = programOf(command);
  const action = program ? `${name} ${program}` : name;
  if (isError) return { action, failure: error?.message ?? "" };
  const { exitCode, timedOut, stdout, stderr, sandbox } = fieldsOf(value);
  if (!timedOut && (typeof exitCode !== "number" || exitCode === 0))
    return { action, files: typeof file === "string" ? [file] : filesReadBy(command) };
  return {
    action,
    failure:
      [fieldsOf(stdout).text, fieldsOf(stderr).text, fieldsOf(sandbox).denied && "(sandbox)"]
        .filter(Boolean)
        .join("\n") || (timedOut ? "timed out" : `exit code ${exitCode}`),
  };
}
