// The guard's part in a session, for every host that can stop a tool call.

import { fieldsOf } from "../../model/collections.ts";
import { messageOf } from "../../model/errors.ts";
import type { Decision, Declaration } from "../../model/guard.ts";
import { withPaths } from "../../model/guard.ts";
import type { Call } from "../../rules/guard/calls.ts";
import { expandPath, withTilde } from "../../system/environment.ts";
import { logDecision } from "../guard/guard-log.ts";
import type { GuardSettings } from "../guard/judge-call.ts";
import { judgeCall } from "../guard/judge-call.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";
import type { AgentSession } from "./agent-session.ts";
import { callerOf } from "./agent-session.ts";
import type { SessionHost } from "./session-host.ts";

type PendingCall = Omit<Call, "cwd">;

/** Returns why a call must not run, if it must not. One that may run spends the declarations that it needs. */
export function guardCall(
  session: AgentSession,
  { name, arguments: args }: PendingCall,
  settings: GuardSettings = session.host.settings,
): string | undefined {
  const { host, conversations, id } = session;
  if (!settings.selfProtection && !settings.guardEnabled) return undefined;
  const call = { name, arguments: args };
  const { decision, caller } = conversations.update(id, (conversation) => {
    // A relative path is judged from where the shell really is.
    const caller = { ...callerOf(session, conversation), cwd: session.caller.cwd };
    const declared = conversation.declarations.map((saved) =>
      withPaths(saved, (path) => expandPath(path, host.machine.options.env)),
    );
    const decision = decideCall(host.machine, settings, caller, call, declared);
    const declarations = conversation.declarations.filter((each) => !decision.spent.includes(each.id));
    return { conversation: { ...conversation, declarations }, decision, caller };
  });
  return refusalOf(host, settings, caller, call, decision);
}

/** The call that spends a declaration may be judged by another process. */
export async function keepDeclarations(
  { host, conversations, id }: AgentSession,
  declarations: readonly Declaration[],
): Promise<void> {
  const { identity, options } = host.machine;
  for (const declaration of declarations) {
    const saved =
      declaration.kind === "publish"
        ? await identity.redactor().fields(declaration)
        : withPaths(declaration, (path) => withTilde(path, options.env));
    conversations.update(id, (before) => ({
      conversation: { ...before, declarations: [...before.declarations, saved] },
    }));
  }
}

/** Never throws. */
function decideCall(
  machine: Needs<"options" | "settings" | "state" | "store">,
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
function refusalOf(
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
