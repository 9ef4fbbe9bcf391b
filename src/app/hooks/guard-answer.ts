import { withPaths } from "../../model/guard.ts";
import { expandPath } from "../../system/environment.ts";
import type { Caller } from "../machine/caller.ts";
import { decideCall, refusalOf } from "../sessions/guarding.ts";
import type { HookAnswer, HookEvent } from "./events.ts";
import type { HookHost } from "./hook-host.ts";

/** Judges a tool call, and spends the declarations that it needs. */
export async function guardAnswer(
  host: HookHost,
  caller: Caller,
  event: HookEvent & { kind: "before-tool" },
): Promise<HookAnswer> {
  const { machine, settings } = host;
  if (!settings.selfProtection && !settings.guardEnabled) return {};
  const decision = await machine.state.conversations.update(event.session, (conversation) => {
    const declarations = conversation.declarations.map((saved) =>
      withPaths(saved, (path) => expandPath(path, machine.options.env)),
    );
    const decided = decideCall(machine, settings, caller, event, declarations);
    conversation.declarations = conversation.declarations.filter(({ id }) => !decided.spent.includes(id));
    return decided;
  });
  return { denial: refusalOf(host, settings, caller, event, decision) };
}
