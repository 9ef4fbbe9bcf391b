// Gets an event's answer to its agent: now if it is ready in time and arrives, and otherwise with the next event.

import type { HookedAgent } from "../../model/agents.ts";
import { messageOf } from "../../model/errors.ts";
import type { Answer, SessionEvent } from "../../model/session-events.ts";
import { carriesContext } from "../../rules/session/reply.ts";
import { LATEST_MS, LateEvents } from "../../store/late-events.ts";
import { within } from "../../system/clock.ts";
import { putOff } from "../sessions/engine.ts";
import type { SessionHost } from "../sessions/session-host.ts";
import { answerHook, hookedSession } from "./answer-hook.ts";

export interface Delivery {
  limitMs: number;
  /** The limit for an event that brings an earlier one's answer. */
  patienceMs: number;
  /** Lets the agent go on. False if the answer did not reach it. */
  deliver(answer: Answer): Promise<boolean>;
  /** For a process that must end for its agent to go on: has another finish the event, and end this mark. */
  handOn?(mark: string): Promise<void>;
}

/** Resolves once the agent may go on, to whether the event was worked out by then. The guard always is. */
export async function answerInTime(
  host: SessionHost,
  program: HookedAgent,
  event: SessionEvent,
  { limitMs, patienceMs, deliver, handOn }: Delivery,
): Promise<boolean> {
  const session = hookedSession(host, program, event);
  const late = new LateEvents(host.machine.state.root);
  const start = performance.now();
  const isOwed =
    carriesContext(event) &&
    (await host.attempt("Catching up", () => late.outwait(event.session, patienceMs)));
  const leftMs = isOwed ? patienceMs - (performance.now() - start) : 0;

  const answering = answerSafely(host, program, event);
  let answer =
    event.kind === "before-tool" ? await answering : await within(Math.max(limitMs, leftMs), answering);
  const mark = answer ? undefined : late.begin(event.session);
  // On a disk that takes no mark, no answer can be kept for later either.
  if (!answer && !mark) answer = await within(patienceMs - limitMs, answering);
  if (answer) {
    if (!(await deliver(answer)) && event.kind !== "system-prompt") putOff(session, answer);
    return true;
  }

  void host.attempt("Putting off an answer", async () => {
    await putOffWhenReady(host, program, event, answering);
    if (mark) late.end(mark);
  });
  host.log.write(`It gave up after ${limitMs} ms, on a busy machine or a new index. The answer was put off.`);
  if (mark) await handOn?.(mark);
  await deliver({});
  return false;
}

/** The other process's part. */
export async function answerLate(
  host: SessionHost,
  program: HookedAgent,
  event: SessionEvent,
  mark: string,
): Promise<void> {
  await putOffWhenReady(host, program, event, answerSafely(host, program, event));
  new LateEvents(host.machine.state.root).end(mark);
}

async function putOffWhenReady(
  host: SessionHost,
  program: HookedAgent,
  event: SessionEvent,
  answering: Promise<Answer>,
): Promise<void> {
  const answer = await within(LATEST_MS, answering);
  // A host that asks for its system prompt asks again.
  if (answer && event.kind !== "system-prompt") putOff(hookedSession(host, program, event), answer);
}

/** Never throws. A call that could not be judged does not run. */
async function answerSafely(host: SessionHost, program: HookedAgent, event: SessionEvent): Promise<Answer> {
  try {
    return await answerHook(host, program, event);
  } catch (error) {
    host.log.write(messageOf(error));
    if (event.kind !== "before-tool") return {};
    return { denial: `WikiSkill's guard could not judge this call. Tell the user: ${messageOf(error)}` };
  }
}
