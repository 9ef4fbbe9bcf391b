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

/** A conversation that is resumed after this long starts with no memory of what it was told. */
const KEPT_MS = 7 * DAY_MS;
/** No hook lives this long, so none can still be about to write a number that old. */
const SUPERSEDED_MS = MINUTE_MS;
/** Raise it when `Conversation` changes. */
const SHAPE = 1;

/** What hooks remember of each agent conversation between its events. */
export class Conversations {
  readonly #dir: string;

  constructor(root: string) {
    this.#dir = join(root, "sessions");
  }

  read(id: string): Conversation | undefined {
    return this.#newest(id).conversation;
  }

  /** `change` alters the conversation that it is given. It runs again if another process got in first. */
  async update<Result>(
    id: string,
    change: (conversation: Conversation) => Result | Promise<Result>,
  ): Promise<Result> {
    for (;;) {
      const { version, conversation = newConversation() } = this.#newest(id);
      const before = JSON.stringify(conversation);
      const result = await change(conversation);
      if (JSON.stringify(conversation) === before || this.#write(id, version + 1, conversation))
        return result;
    }
  }

  /** Removes the conversations that have long been idle, and the earlier versions of the others. */
  clearAway(): void {
    for (const name of existsSync(this.#dir) ? readdirSync(this.#dir) : []) {
      const folder = join(this.#dir, name);
      const newest = `${newestVersionIn(folder)}.json`;
      if (idleMsOf(join(folder, newest)) > KEPT_MS && idleMsOf(folder) > SUPERSEDED_MS) {
        rmSync(folder, { recursive: true, force: true });
        continue;
      }
      for (const file of readdirSync(folder).filter((other) => other !== newest))
        if (idleMsOf(join(folder, file)) > SUPERSEDED_MS) rmSync(join(folder, file), { force: true });
    }
  }

  #folderOf(id: string): string {
    return join(this.#dir, hashOf(id).toString(36));
  }

  #newest(id: string): { version: number; conversation?: Conversation } {
    const folder = this.#folderOf(id);
    const version = newestVersionIn(folder);
    if (version === 0) return { version };
    try {
      const saved = JSON.parse(readFileSync(join(folder, `${version}.json`), "utf8"));
      return { version, conversation: saved.shape === SHAPE ? saved.conversation : undefined };
    } catch {
      // To lose it costs no more than a note that is told twice.
      return { version };
    }
  }

  /** False if that version exists already. */
  #write(id: string, version: number, conversation: Conversation): boolean {
    const folder = this.#folderOf(id);
    const scratch = join(folder, `${process.pid}.tmp`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    rmSync(scratch, { force: true });
    writeFileSync(scratch, JSON.stringify({ shape: SHAPE, conversation }), { mode: 0o600 });
    try {
      linkSync(scratch, join(folder, `${version}.json`));
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      throw error;
    } finally {
      rmSync(scratch, { force: true });
    }
  }
}

function newestVersionIn(folder: string): number {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  return Math.max(
    0,
    ...names.filter((name) => /^\d+\.json$/.test(name)).map((name) => Number.parseInt(name, 10)),
  );
}

function idleMsOf(path: string): number {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
