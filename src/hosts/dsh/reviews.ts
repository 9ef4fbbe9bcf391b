import type { HostedReviewer } from "../../app/reflection/hosted-reviewer.ts";
import type { Runtime } from "../../app/runtime/runtime.ts";
import { addToTrail } from "../../app/sessions/trail.ts";
import type { Context } from "./host.ts";
import { textIn } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** Starts the reviewer, and gives it what the engine does not see. It must listen after the engine does. */
export function feedReviewer(
  context: Context,
  runtime: Runtime,
  sessions: Sessions,
  reviewer: HostedReviewer,
): void {
  context.on("session/event", (hosted, { type, data }) => {
    if (hosted.header.origin === "subagent") return;
    if (!["assistant/message", "request/header", "turn/end"].includes(type)) return;
    void runtime.attempt("Following a session", async () => {
      const session = sessions.of(hosted);
      const text = type === "assistant/message" ? textIn(data.message?.content) : "";
      if (text.trim()) addToTrail(session, { kind: "assistant", agent: session.agent, text });
      // The session's model is known from its first request on.
      if (type === "request/header") reviewer.resume(session);
      if (type !== "turn/end") return;
      // By then the engine has put the turn's end on the trail.
      await session.conversations.inOrder(session.id, async () => {});
      await reviewer.afterTurn(session, data.reason?.kind === "completed");
    });
  });
}
