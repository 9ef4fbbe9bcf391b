// The one process of a machine that holds the model and the vectors. Every agent asks it, so none pays for them, and a
// crash of the model's native code ends nothing else.

import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../../model/durations.ts";
import { codeOf, messageOf, validate, WikiSkillError } from "../../model/errors.ts";
import { digest } from "../../model/ids.ts";
import { question } from "../../model/meaning.ts";
import { parseJson } from "../../model/text.ts";
import { MeaningFolder } from "../../store/meaning/folder.ts";
import { hasServer, nextLine } from "../../system/channel.ts";
import { openChannel } from "../../system/channel-server.ts";
import { loadEncoder } from "../../system/encoder/encoder.ts";
import type { Needs } from "../machine/machine.ts";
import { askService, PATIENCE_MS, SERVICE_LOCK } from "./ask.ts";
import { Indexer, type Model } from "./indexer.ts";

const LOOK_EVERY_MS = 3000;
const IDLE_MS = 60 * MINUTE_MS;

/** Returns at once if a service is running already. */
export async function serveMeaning(machine: Needs<"knowledge" | "state">): Promise<void> {
  const folder = MeaningFolder.in(machine.state.root);
  if (!folder.isOn || folder.isLoading) return;
  // After the machine has slept, a running service's lock looks abandoned.
  if (await askService(folder, { kind: "progress" }, PATIENCE_MS.search)) return;
  await machine.state
    .withLock(SERVICE_LOCK, () => serveOrSayWhy(machine, folder), 0)
    .catch((error: unknown) => {
      if (codeOf(error) !== "busy") throw error;
    });
}

/** Throws if the model that has been put together in this folder cannot turn a text into a vector. */
export async function tryModel(path: string): Promise<void> {
  const { model, runtime } = new MeaningFolder(path);
  const encode = await loadEncoder(model, runtime);
  if (!(await encode("A trial.")).every(Number.isFinite)) throw new Error("its weights are not numbers");
}

async function serveOrSayWhy(machine: Needs<"knowledge" | "state">, folder: MeaningFolder): Promise<void> {
  const installed = folder.fingerprint;
  const isWanted = (): boolean => folder.fingerprint === installed;
  try {
    await folder.noteStart();
    const indexer = await Indexer.open(machine, await loadModel(folder), folder.vectorsFile);
    await folder.forgetStart();
    if (isWanted()) await serve(indexer, folder, isWanted, () => hasServer(machine.state.root));
  } catch (error) {
    if (isWanted()) await folder.noteStart(messageOf(error));
  }
}

async function loadModel(folder: MeaningFolder): Promise<Model> {
  const damage = await folder.damage();
  if (damage) throw new WikiSkillError("store-unreadable", damage);
  const id = digest(JSON.stringify(folder.installed()?.files), 16);
  return { id, encode: await loadEncoder(folder.model, folder.runtime) };
}

/** Until it is told to stop, is switched off, or has been idle for an hour with no agent open. */
async function serve(
  indexer: Indexer,
  folder: MeaningFolder,
  isWanted: () => boolean,
  isAgentOpen: () => boolean,
): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  let askedAt = Date.now();
  // An open agent's next request could not wait for the model to load again.
  const isNeeded = (): boolean => Date.now() - askedAt < IDLE_MS || isAgentOpen();

  const answer = async (socket: Socket): Promise<void> => {
    const asked = validate(question, parseJson((await nextLine(socket)) ?? ""));
    askedAt = Date.now();
    if (asked.kind === "stop") return stopping.abort();
    const reply = asked.kind === "near" ? await indexer.near(asked.text) : await indexer.progress();
    socket.write(`${JSON.stringify(reply)}\n`);
  };
  const close = await openChannel(folder.path, (socket) => {
    // Words answer a question that fails. If the fault lasts, indexing meets it too, and reports it.
    answer(socket)
      .catch(() => {})
      .finally(() => socket.end());
  });
  try {
    while (!signal.aborted && isWanted() && isNeeded()) {
      await indexer.catchUp(isWanted);
      await sleep(LOOK_EVERY_MS, undefined, { signal }).catch(() => {});
    }
  } finally {
    close();
  }
}
