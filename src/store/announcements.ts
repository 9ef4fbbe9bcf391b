// Lines that wait for a hook to show them to the person. Each is a file, which only one hook can take.
import { readFile, stat, unlink } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../model/durations.ts";
import { hashOf } from "../model/hash.ts";
import { namesIn, scratchName, writeDurably } from "../system/disk.ts";

const KEPT_MS = 7 * DAY_MS;
const ANY_SESSION = "any";

export class Announcements {
  readonly #dir: string;

  constructor(root: string, agent: string) {
    this.#dir = join(root, "announcements", agent);
  }

  /** With no session, it is for whichever comes next. */
  add(line: string, session?: string): Promise<void> {
    return writeDurably(join(this.#dir, `${addressOf(session)}-${Date.now()}-${scratchName()}.txt`), line);
  }

  async take(session: string): Promise<string[]> {
    const lines: string[] = [];
    for (const name of (await namesIn(this.#dir)).filter((each) => each.endsWith(".txt"))) {
      const path = join(this.#dir, name);
      const isOurs = [ANY_SESSION, addressOf(session)].some((address) => name.startsWith(`${address}-`));
      try {
        const isOld = Date.now() - (await stat(path)).mtimeMs > KEPT_MS;
        const line = await readFile(path, "utf8");
        if (isOurs || isOld) await unlink(path);
        if (isOurs && !isOld) lines.push(line);
      } catch {
        // Another hook has taken it.
      }
    }
    return lines;
  }
}

function addressOf(session?: string): string {
  return session === undefined ? ANY_SESSION : `s${hashOf(session).toString(36)}`;
}
