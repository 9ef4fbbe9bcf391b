// The way to the meaning service. Whatever goes wrong on it, words still answer.

import { setTimeout as sleep } from "node:timers/promises";
import { BUILD } from "../../model/build.ts";
import { MINUTE_MS } from "../../model/durations.ts";
import type { Neighbours, Question, ServiceAnswer } from "../../model/meaning.ts";
import { type Message, message } from "../../model/message.ts";
import { count } from "../../model/text.ts";
import { SUMMARY_CHARS } from "../../rules/meaning/gist.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { startScript } from "../../system/background.ts";
import { connectToServer, hasOnlyDeadServers, nextLine } from "../../system/channel.ts";
import { within } from "../../system/clock.ts";
import { isLocked } from "../../system/lock.ts";
import type { Needs } from "../machine/machine.ts";

export const SERVICE_SCRIPT = "meaning.js";
/** Each build has its own service, so that an upgrade takes effect at once. */
export const SERVICE_LOCK = `meaning-${BUILD}`;

/** How long an answer is waited for. Whoever searches would rather wait for the model to load; an agent's turn must not. */
export const PATIENCE_MS = { search: 10_000, event: 400 };

const ASK_AGAIN_MS = 100;
const REST_AFTER_TROUBLE_MS = 10 * MINUTE_MS;

/** The way to an answer that has been asked for. */
type Pending<Answer> = (patienceMs: number) => Promise<Answer | undefined>;

const noAnswer = async (): Promise<undefined> => undefined;

/** What lies near a text. Undefined while meaning is off, loading or broken. */
export async function neighboursOf(
  machine: Needs<"options" | "state">,
  text: string,
  patienceMs = PATIENCE_MS.search,
): Promise<Neighbours | undefined> {
  const waitForNeighbours = await askForNeighbours(machine, text);
  return waitForNeighbours(patienceMs);
}

/** The same in two steps, so that the model works while its asker does. */
export async function askForNeighbours(
  machine: Needs<"options" | "state">,
  text: string,
): Promise<Pending<Neighbours>> {
  const folder = MeaningFolder.in(machine.state.root);
  if (text.trim() === "" || !folder.isOn) return noAnswer;
  const asked: Question = { kind: "near", text: text.trim().slice(0, SUMMARY_CHARS) };
  const waitForAnswer = await send(folder, asked);

  return async (patienceMs) => {
    const deadline = Date.now() + patienceMs;
    const answer = await waitForAnswer(patienceMs);
    if (answer) return answer.neighbours;
    if (!wakeService(machine) || patienceMs <= PATIENCE_MS.event) return undefined;
    if (await hasJustDied(machine)) return undefined;
    while (Date.now() < deadline && !hasGivenUp(machine)) {
      await sleep(ASK_AGAIN_MS);
      const late = await askService(folder, asked, deadline - Date.now());
      if (late) return late.neighbours;
    }
    return undefined;
  };
}

/** What a search's reader should know, if meaning is on and did not cover every lesson. */
export function shortfallOf({ state }: Needs<"state">, neighbours?: Neighbours): Message | undefined {
  const unread = neighbours?.unread.length ?? 0;
  if (unread > 0) {
    const text = `Search by meaning has yet to index ${count(unread, "lesson")}, which only words can find.`;
    return message("meaning-indexing", text, unread);
  }
  if (neighbours || !MeaningFolder.in(state.root).isOn) return undefined;
  return message(
    "meaning-not-ready",
    "Search by meaning was not ready, so words answered. `wikiskill meaning status` says why.",
  );
}

/** Starts the service if meaning is on and none runs. Says whether one can be expected. */
export function wakeService(machine: Needs<"options" | "state">): boolean {
  const { root } = machine.state;
  if (!MeaningFolder.in(root).isOn || hasGivenUp(machine)) return false;
  if (!isServiceAlive(machine)) void startScript(SERVICE_SCRIPT, ["serve", root], machine.options);
  return true;
}

export async function askService(
  folder: MeaningFolder,
  asked: Question,
  patienceMs: number,
): Promise<ServiceAnswer | undefined> {
  const waitForAnswer = await send(folder, asked);
  return waitForAnswer(patienceMs);
}

async function send(folder: MeaningFolder, asked: Question): Promise<Pending<ServiceAnswer>> {
  const socket = await connectToServer(folder.path);
  if (!socket) return noAnswer;
  socket.write(`${JSON.stringify(asked)}\n`);
  const reply = nextLine(socket);
  return async (patienceMs) => {
    const line = await within(patienceMs, reply);
    socket.destroy();
    return line ? JSON.parse(line) : undefined;
  };
}

export function isServiceAlive({ state: { root } }: Needs<"state">): boolean {
  return isLocked(root, SERVICE_LOCK) || MeaningFolder.in(root).isLoading;
}

/** A killed service's lock looks held for some seconds more, and no other can start until then. */
export async function hasJustDied({ state: { root } }: Needs<"state">): Promise<boolean> {
  const folder = MeaningFolder.in(root);
  return isLocked(root, SERVICE_LOCK) && !folder.isLoading && (await hasOnlyDeadServers(folder.path));
}

function hasGivenUp({ state }: Needs<"state">): boolean {
  return Date.now() - (MeaningFolder.in(state.root).trouble()?.at ?? 0) < REST_AFTER_TROUBLE_MS;
}
