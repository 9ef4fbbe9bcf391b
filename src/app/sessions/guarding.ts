// The guard's part in a session, for every host that can stop a tool call.

import { fieldsOf } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Decision, Declaration } from "../../model/guard.ts";
import type { Call } from "../../rules/guard/calls.ts";
import { logDecision } from "../guard/guard-log.ts";
import type { GuardSettings } from "../guard/judge-call.ts";
import { judgeCall } from "../guard/judge-call.ts";
import type { Caller } from "../machine/caller.ts";
import type { Machine } from "../machine/machine.ts";
import type { SessionHost } from "./session-host.ts";

type PendingCall = Omit<Call, "cwd">;

/** Never throws. */
export function decideCall(
  machine: Machine,
  settings: GuardSettings,
  caller: Caller,
  call: PendingCall,
  declarations: readonly Declaration[],
): Decision {
  try {
    return judgeCall(machine, settings, caller, call, declarations);
  } catch (error) {
    // Someone who asked for the guard would rather be stopped than go unguarded.
    return {
      allowed: !settings.guardEnabled,
      reason: `It could not judge this call. Tell the user: ${messageOf(error)}`,
      spent: [],
    };
  }
}

/** Logs a decision, and returns what the agent is told if its call is refused. */
export function refusalOf(
  host: SessionHost,
  settings: GuardSettings,
  caller: Caller,
  call: PendingCall,
  { allowed, reason, spent }: Decision,
): string | undefined {
  // Someone who did not ask for the guard did not ask for a log of every call either.
  if (!allowed || settings.guardEnabled) {
    const { command, file_path, filePath, path } = fieldsOf(call.arguments);
    void host.attempt("Logging a decision", () =>
      logDecision(
        host.machine,
        caller,
        { kind: "guard", ok: allowed, text: reason, isRoutine: allowed && spent.length === 0 },
        `${call.name} ${file_path ?? filePath ?? path ?? command ?? ""}`,
      ),
    );
  }
  return allowed ? undefined : `WikiSkill's guard refused this. ${reason}`;
}
