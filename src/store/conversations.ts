// A conversation is a folder of numbered versions. A hook writes the next number, which only one of several can do,
// and the others start again from that version. There is no lock, so a hook that is killed leaves nothing in the way.
import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { DAY_MS, MINUTE_MS } from "../model/durations.ts";
import { codeOf } from "../model/errors.ts";
import { hashOf } from "../model/hash.ts";
import type { Conversation } from "../model/session.ts";
import { newConversation } from "../model/session.ts";
import { jsonOrNothing } from "../model/text.ts";
import { savedConversation, toSavedConversation } from "../rules/session/saved.ts";

/** A conversation that is resumed after this long starts with no memory of what it was told. */
const KEPT_MS = 7 * DAY_MS;
/** No writer takes this long between reading and writing, so none can still be about to write a number that old. */
const SUPERSEDED_MS = MINUTE_MS;

/** What is remembered of each agent conversation between its events. */
export class Conversations {
  readonly #dir: string | undefined;
  /** Those that are not on the disk, which may be full or read-only. */
  readonly #unsaved = new Map<string, { version: number; text: string }>();
  readonly #queues = new Map<string, Promise<unknown>>();

  /** With no root, they last as long as this object. */
  constructor(root?: string) {
    this.#dir = root === undefined ? undefined : join(root, "sessions");
  }

  read(id: string): Conversation | undefined {
    return this.#newest(id).conversation;
  }

  /** `change` returns the next conversation, with anything else. It runs again if another process got in first. */
  update<Result extends { conversation: Conversation }>(
    id: string,
    change: (conversation: Conversation) => Result,
  ): Result {
    for (;;) {
      const { version, conversation = newConversation() } = this.#newest(id);
      const result = change(conversation);
      const text = toSavedConversation(result.conversation);
      if (text === toSavedConversation(conversation) || this.#write(id, version, text)) return result;
    }
  }

  /** Runs this process's work on one conversation in the order in which it came. */
  inOrder<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    const running = (this.#queues.get(id) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = Promise.allSettled([running]).then(() => {
      if (this.#queues.get(id) === settled) this.#queues.delete(id);
    });
    this.#queues.set(id, settled);
    return running;
  }

  /** The one that was written last, of those that pass. */
  latest(isWanted: (conversation: Conversation) => boolean): Conversation | undefined {
    const byRecency = pathsIn(this.#dir)
      .map((folder) => ({ folder, idleMs: idleMsOf(folder) }))
      .sort((a, b) => a.idleMs - b.idleMs);
    for (const { folder } of byRecency) {
      const conversation = readVersion(folder, newestVersionIn(folder));
      if (conversation && isWanted(conversation)) return conversation;
    }
    return undefined;
  }

  /** Removes the conversations that have long been idle, and the earlier versions of the others. */
  clearAway(): void {
    for (const folder of pathsIn(this.#dir)) {
      const version = newestVersionIn(folder);
      const isIdle = idleMsOf(fileOf(folder, version)) > KEPT_MS && idleMsOf(folder) > SUPERSEDED_MS;
      if (isIdle) rmSync(folder, { recursive: true, force: true });
      else removeSuperseded(folder, version);
    }
  }

  #folderOf(id: string): string | undefined {
    return this.#dir && join(this.#dir, hashOf(id).toString(36));
  }

  #newest(id: string): { version: number; conversation?: Conversation } {
    const folder = this.#folderOf(id);
    const version = newestVersionIn(folder);
    const unsaved = this.#unsaved.get(id);
    if (unsaved?.version === version)
      return { version, conversation: savedConversation(jsonOrNothing(unsaved.text)) };
    return { version, conversation: folder === undefined ? undefined : readVersion(folder, version) };
  }

  /** False if another process has already written the version after `version`. */
  #write(id: string, version: number, text: string): boolean {
    const folder = this.#folderOf(id);
    this.#unsaved.set(id, { version, text });
    if (folder === undefined) return true;
    try {
      writeVersion(folder, version + 1, text);
      this.#unsaved.delete(id);
      removeSuperseded(folder, version + 1);
    } catch (error) {
      // Any other fault is the disk's, and must not silence an answer.
      if (codeOf(error) === "EEXIST" && newestVersionIn(folder) > version) return false;
    }
    return true;
  }
}

function writeVersion(folder: string, version: number, text: string): void {
  const scratch = join(folder, `${process.pid}.tmp`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(scratch, { force: true });
  try {
    writeFileSync(scratch, text, { mode: 0o600 });
    linkSync(scratch, fileOf(folder, version));
  } finally {
    rmSync(scratch, { force: true });
  }
}

function readVersion(folder: string, version: number): Conversation | undefined {
  if (version === 0) return undefined;
  try {
    return savedConversation(JSON.parse(readFileSync(fileOf(folder, version), "utf8")));
  } catch {
    return undefined;
  }
}

function removeSuperseded(folder: string, version: number): void {
  for (const path of pathsIn(folder))
    if (path !== fileOf(folder, version) && idleMsOf(path) > SUPERSEDED_MS)
      rmSync(path, { recursive: true, force: true });
}

function fileOf(folder: string, version: number): string {
  return join(folder, `${version}.json`);
}

/** A missing folder has none, and nor has a stray file. */
function pathsIn(folder: string | undefined): string[] {
  try {
    // A throw costs more than a look.
    return folder === undefined || !existsSync(folder)
      ? []
      : readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function newestVersionIn(folder: string | undefined): number {
  return Math.max(0, ...pathsIn(folder).map((path) => Number(/[\\/](\d+)\.json$/.exec(path)?.[1] ?? 0)));
}

function idleMsOf(path: string): number {
  try {
    return Date.now() - statSync(path).mtimeMs;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}
