import { logDecision } from "../../app/guard/guard-log.ts";
import { judgeCall } from "../../app/guard/judge-call.ts";
import type { Runtime } from "../../app/sessions/runtime.ts";
import { fieldsOf } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Decision } from "../../model/guard.ts";
import type { Context, Execution } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** Whether the guard is on is read once, at load, so that nothing which happens in a session can change it. */
export function addGuard(context: Context, runtime: Runtime, sessions: Sessions): void {
  const { machine, settings } = runtime;
  if (!settings.selfProtection && !settings.guardEnabled) return;

  const decide = (exec: Execution): Decision => {
    try {
      const { caller, declarations } = sessions.of(exec.agent?.session);
      const decision = judgeCall(
        machine,
        settings,
        caller,
        { name: exec.name, arguments: exec.arguments },
        declarations,
      );
      declarations.splice(
        0,
        declarations.length,
        ...declarations.filter(({ id }) => !decision.spent.includes(id)),
      );
      return decision;
    } catch (error) {
      // Someone who asked for the guard would rather be stopped than go unguarded.
      return {
        allowed: !settings.guardEnabled,
        reason: `It could not judge this call. Tell the user: ${messageOf(error)}`,
        spent: [],
      };
    }
  };
  context.tools.guard((exec) => {
    if (exec.name.startsWith("wikiskill_")) return undefined;
    const { allowed, reason, spent } = decide(exec);
    // Someone who did not ask for the guard did not ask for a log of every call either.
    if (!allowed || settings.guardEnabled) {
      const { command, file_path, path } = fieldsOf(exec.arguments);
      void runtime.attempt("Logging a decision", () =>
        logDecision(
          machine,
          sessions.of(exec.agent?.session).caller,
          { kind: "guard", ok: allowed, text: reason, isRoutine: allowed && spent.length === 0 },
          `${exec.name} ${file_path ?? path ?? command ?? ""}`,
        ),
      );
    }
    return allowed ? undefined : `WikiSkill's guard refused this. ${reason}`;
  });
}
