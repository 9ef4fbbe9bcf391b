import { existsSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Branch } from "../../model/layout.ts";
import { compareText } from "../../model/text.ts";
import { joinUsage, type Usage, usage, type Vote } from "../../model/usage.ts";
import { move, namesIn, scratchName, unlessMissing, writeDurably } from "../../system/disk.ts";

/** Starts the name of a note that holds a vote. */
export const VOTE_PREFIX = "vote-";

/** One finished day's usage for one branch. */
export interface UsageDay {
  day: string;
  branch: Branch;
  /** The same however often, and by whichever process, this day is handed over. */
  key: string;
  usage: Usage;
}

/** Holds usage until its day is over, since a usage file is written once and never changed. */
export class UsageJournal {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** A later note with the same `name` on the same day takes the earlier one's place. */
  async note(day: string, branch: Branch, noted: Partial<Usage>, name = scratchName()): Promise<void> {
    await writeDurably(join(this.#dir, `${day}.${branch}`, `${name}.json`), JSON.stringify(noted));
  }

  /** Every search shows them, so they are read without the rest. */
  waitingVotes(): Vote[] {
    const listed = (dir: string): string[] =>
      existsSync(dir) ? readdirSync(dir).map((name) => join(dir, name)) : [];
    const files = listed(this.#dir)
      .flatMap(listed)
      .filter((path) => basename(path).startsWith(VOTE_PREFIX));
    return files.flatMap((path) => readNote(path)?.votes ?? []);
  }

  async waiting(): Promise<Usage> {
    return joinUsage(await Promise.all((await namesIn(this.#dir)).map((folder) => this.#read(folder))));
  }

  /** Hands over each day before `today`, and forgets it once `keep` has stored it. */
  async closeDays(today: string, keep: (day: UsageDay) => Promise<void>): Promise<void> {
    for (const folder of await namesIn(this.#dir)) {
      // Renaming seals the folder: a note that comes late starts a new one.
      const isOver = /^[\d-]+\.\w+$/.test(folder) && folder < today;
      if (isOver)
        await move(join(this.#dir, folder), join(this.#dir, `${folder}.${scratchName()}`)).catch(
          unlessMissing,
        );
    }
    for (const key of (await namesIn(this.#dir)).filter((folder) => folder.endsWith(".tmp"))) {
      const [day = "", branch] = key.split(".");
      const noted = await this.#read(key);
      if (Object.values(noted).flat().length > 0)
        await keep({ day, branch: branch === "shared" ? "shared" : "local", key, usage: noted });
      await rm(join(this.#dir, key), { recursive: true, force: true });
    }
  }

  async #read(folder: string): Promise<Usage> {
    const names = (await namesIn(join(this.#dir, folder))).filter((file) => file.endsWith(".json"));
    const joined = joinUsage(names.flatMap((name) => readNote(join(this.#dir, folder, name)) ?? []));
    joined.receipts.sort((a, b) => compareText(a.at, b.at));
    return joined;
  }
}

/** A damaged note is one uncounted load, vote or session. */
function readNote(path: string): Usage | undefined {
  try {
    return usage.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}
