// An event whose hook has given up is still being worked out, perhaps by another process. An empty file says so, and
// is renamed when the answer has been put off. The conversation's next event waits for that.
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../model/durations.ts";
import { hashOf } from "../model/hash.ts";

/** Nobody works on an event for longer. */
export const LATEST_MS = 2 * MINUTE_MS;
const POLL_MS = 20;
const DONE = ".done";

export class LateEvents {
  readonly #dir: string;

  constructor(root: string) {
    this.#dir = join(root, "late");
  }

  /** Returns the mark to `end`. Undefined if the disk takes none. */
  begin(conversation: string): string | undefined {
    const mark = `${prefixOf(conversation)}${randomBytes(6).toString("hex")}`;
    try {
      mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
      for (const name of readdirSync(this.#dir)) if (this.#ageOf(name) > LATEST_MS) this.#remove(name);
      writeFileSync(join(this.#dir, mark), "");
      return mark;
    } catch {
      return undefined;
    }
  }

  end(mark: string): void {
    const path = join(this.#dir, basename(mark));
    try {
      renameSync(path, `${path}${DONE}`);
    } catch {
      // It has been cleared away.
    }
  }

  /**
   * Waits for a conversation's late events, and says whether any has finished. It waits only until the oldest is
   * `patienceMs` old, so that something which hangs does not hold up every event after it.
   */
  async outwait(conversation: string, patienceMs: number): Promise<boolean> {
    for (;;) {
      const marks = this.#marksOf(conversation);
      const ages = marks.filter((mark) => !mark.endsWith(DONE)).map((mark) => this.#ageOf(mark));
      if (ages.length === 0 || ages.some((age) => age >= patienceMs)) {
        const finished = marks.filter((mark) => mark.endsWith(DONE));
        for (const mark of finished) this.#remove(mark);
        return finished.length > 0;
      }
      await sleep(POLL_MS);
    }
  }

  #marksOf(conversation: string): string[] {
    if (!existsSync(this.#dir)) return [];
    return readdirSync(this.#dir).filter(
      (name) => name.startsWith(prefixOf(conversation)) && this.#ageOf(name) <= LATEST_MS,
    );
  }

  /** One that has just been renamed counts as new, so that it is looked for again. */
  #ageOf(name: string): number {
    const stats = statSync(join(this.#dir, name), { throwIfNoEntry: false });
    return stats ? Math.abs(Date.now() - stats.mtimeMs) : 0;
  }

  #remove(name: string): void {
    rmSync(join(this.#dir, name), { force: true, recursive: true });
  }
}

function prefixOf(conversation: string): string {
  return `${hashOf(conversation).toString(36)}-`;
}
