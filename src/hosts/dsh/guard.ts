import type { Runtime } from "../../app/runtime/runtime.ts";
import { decideCall, refusalOf } from "../../app/sessions/guarding.ts";
import type { Context } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** Whether the guard is on is read once, at load, so that nothing which happens in a session can change it. */
export function addGuard(context: Context, runtime: Runtime, sessions: Sessions): void {
  const { machine, settings } = runtime;
  if (!settings.selfProtection && !settings.guardEnabled) return;

  context.tools.guard((exec) => {
    if (exec.name.startsWith("wikiskill_")) return undefined;
    const { caller, declarations } = sessions.of(exec.agent?.session);
    const call = { name: exec.name, arguments: exec.arguments };
    const decision = decideCall(machine, settings, caller, call, declarations);
    const unspent = declarations.filter(({ id }) => !decision.spent.includes(id));
    declarations.splice(0, declarations.length, ...unspent);
    return refusalOf(runtime, settings, caller, call, decision);
  });
}
