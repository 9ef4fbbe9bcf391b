import type { Runtime } from "../../app/runtime/runtime.ts";
import { guardCall } from "../../app/sessions/guarding.ts";
import type { Context } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** Whether the guard is on is read once, at load, so that nothing which happens in a session can change it. */
export function addGuard(context: Context, { settings }: Runtime, sessions: Sessions): void {
  if (!settings.selfProtection && !settings.guardEnabled) return;
  // DSH's guards cannot wait, so this goes straight to the engine's part that does not.
  context.tools.guard((exec) =>
    exec.name.startsWith("wikiskill_")
      ? undefined
      : guardCall(sessions.of(exec.agent?.session), exec, settings),
  );
}
