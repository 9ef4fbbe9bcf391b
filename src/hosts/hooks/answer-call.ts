// From a hook's call to what it prints. A server and a hook that has none both come here.
import { hear } from "../../agents/hear.ts";
import { answerInTime, answerLate } from "../../app/hooks/answer-in-time.ts";
import type { Machine } from "../../app/machine/machine.ts";
import { OneEventHost } from "../../app/sessions/one-event-host.ts";
import { HOOKED_AGENTS } from "../../model/agents.ts";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, messageOf } from "../../model/errors.ts";
import type { Answer } from "../../model/session-events.ts";
import { parseJson } from "../../model/text.ts";
import { isSwitchedOff, withTilde } from "../../system/environment.ts";
import { type HookCall, LATE_FLAG, limitOf, patienceOf } from "./call.ts";

export interface Outlet {
  /** Lets the agent go on, with this output or with none. False if the output did not reach it. */
  print(output: string): Promise<boolean>;
  /** Has another process answer this call, with one more flag. */
  handOn?(flag: string): Promise<void>;
}

export interface Answered {
  /** The kind of the event, if there was one. */
  kind?: string;
  isLate: boolean;
  /** Settles once all that the event set going is done. */
  finished(): Promise<void>;
}

/** Never throws: what goes wrong is kept for `doctor`. `trouble` is why the payload could not be read. */
export async function answerCall(
  machine: Machine,
  { named: name, flags, payload, env }: HookCall,
  { print, handOn }: Outlet,
  trouble?: string,
): Promise<Answered> {
  const { connections } = machine.state;
  const named = HOOKED_AGENTS.find((agent) => agent === name.toLowerCase());
  let program = named;
  const complain = (problem: string): void =>
    program && connections.noteProblem(program, withTilde(problem, env));
  const host = new OneEventHost(machine, complain);
  const finished = (): Promise<void> => host.finished();
  try {
    if (trouble !== undefined) throw invalidInput(trouble);
    const heard =
      named && hear({ named, flags, env, payload: fieldsOf(parseJson(payload, "Its payload")) }, connections);
    if (heard) {
      const { event } = heard;
      program = heard.program;
      const mark = flags.find((flag) => flag.startsWith(LATE_FLAG))?.slice(LATE_FLAG.length);
      if (mark !== undefined) {
        await answerLate(host, program, event, mark);
        return { kind: event.kind, isLate: false, finished };
      }
      const isInTime = await answerInTime(host, program, event, {
        limitMs: limitOf(env),
        patienceMs: patienceOf(env),
        deliver: (answer: Answer) => print(JSON.stringify(heard.write(answer)) ?? ""),
        handOn: handOn && ((lateMark) => handOn(`${LATE_FLAG}${lateMark}`)),
      });
      if (!isSwitchedOff(env)) connections.noteRun(program, heard.byPlugin);
      return { kind: event.kind, isLate: !isInTime, finished };
    }
  } catch (error) {
    complain(messageOf(error));
  }
  await print("");
  return { isLate: false, finished };
}
