import type { Reviewer } from "../../app/reviewer/reviewer.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import type { Context } from "./host.ts";
import { textIn } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** Keeps each root session's trajectory, and hands it to the reviewer when a turn ends. */
export function feedReviewer(
  context: Context,
  runtime: Runtime,
  sessions: Sessions,
  reviewer: Reviewer,
): void {
  context.on("session/event", (hosted, { type, data }) => {
    if (hosted.header.origin === "subagent" || type === "assistant/chunk") return;
    void runtime.attempt("Following a session", async () => {
      const session = sessions.of(hosted);
      const trajectory = reviewer.trajectoryOf(session);
      if (type === "step/start") trajectory.steps++;
      if (type === "user/message" && data.source?.kind === "user")
        trajectory.add("user", textIn(data.content));
      if (type === "assistant/message") trajectory.add("assistant", textIn(data.message?.content));
      if (type === "tool/call") trajectory.add("tool call", `${data.name} ${data.arguments}`);
      for (const { content, isError } of (type === "tool/result" && data.message?.content) || [])
        trajectory.add(isError ? "tool failure" : "tool result", textIn(content));
      // The session's model is known from its first request on.
      if (type === "request/header") reviewer.resume(session);
      if (type === "turn/end") await reviewer.afterTurn(session, data.reason?.kind === "completed");
    });
  });
}
