import type { Conversation } from "../../model/session.ts";
import type { Happening } from "../../model/session-events.ts";
import type { Findings } from "../../rules/session/findings.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf, isInControlGroup } from "./agent-session.ts";
import { tendPlaybook } from "./briefing.ts";
import { actionOf } from "./findings.ts";
import { noteFailures } from "./repeated-failures.ts";
import { noteSession } from "./usage.ts";

/** Writes what an event leaves beside its conversation. Only the process's end waits for it. */
export function keepAftermath(
  session: AgentSession,
  happening: Happening,
  { step }: Findings,
  { before, after }: { before: Conversation; after: Conversation },
): void {
  const { host, features, conversations } = session;
  const caller = callerOf(session, after);
  const endsTurn = happening.kind === "turn-end";

  if (happening.kind === "after-tool" && step?.met.some(({ patternId }) => patternId === undefined)) {
    const { tool, output } = happening.call;
    const action = actionOf({ tool, command: step.command });
    void host.attempt("Counting a failure", () =>
      noteFailures(host.machine, caller, action, step.met, output),
    );
  }
  // No host promises to say when a session ends, so its row is written whenever it has changed.
  const { tally } = after;
  const hasChanged = features.isObserved && JSON.stringify(tally) !== JSON.stringify(before.tally);
  if (tally && (endsTurn || hasChanged)) {
    const row = { ...tally, observed: features.isObserved ?? false, holdout: isInControlGroup(session) };
    void host.attempt("Noting the session", () =>
      conversations.inOrder(`row of ${session.id}`, () => noteSession(host.machine, caller, row)),
    );
  }
  if (!endsTurn) return;
  void host.attempt("Ending a turn", async () => {
    conversations.clearAway();
    const trouble = await tendPlaybook(host, caller);
    if (trouble) host.log.write(trouble);
  });
}
