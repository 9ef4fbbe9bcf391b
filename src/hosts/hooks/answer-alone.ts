// What a hook does when no server answers. It is a bundle of its own, which run-hook.ts loads.
import { openMachine } from "../../app/machine/machine.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { startCommand } from "../../system/background.ts";
import { within } from "../../system/clock.ts";
import { answerCall, type Outlet } from "./answer-call.ts";
import { type HookCall, patienceOf } from "./call.ts";

export interface Aloneness extends Pick<Outlet, "print"> {
  root: string;
  packageDir: string;
  /** Why the payload could not be read. */
  trouble?: string;
}

/** Returns the kind of event that it has worked out, if any. The process must then end: its agent is waiting. */
export async function answerAlone(
  call: HookCall,
  { root, packageDir, print, trouble }: Aloneness,
): Promise<string | undefined> {
  if (!HOOKED_AGENTS.some((agent) => agent === call.named.toLowerCase())) {
    console.error(`wikiskill hook: name one of ${HOOKED_AGENTS.join(", ")}.`);
    return undefined;
  }
  const machine = openMachine({ env: call.env, root, packageDir, kind: "hook" });
  // The payload goes by a pipe, since it may hold secrets that must not reach the disk.
  const handOn = (flag: string): Promise<void> =>
    startCommand(["hook", call.named, ...call.flags, flag], call.payload, machine.options);
  const { kind, isLate, finished } = await answerCall(machine, call, { print, handOn }, trouble);
  if (isLate) return undefined;
  await within(patienceOf(call.env), finished());
  return kind;
}
