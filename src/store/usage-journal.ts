import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { compareText } from "../model/text.ts";
import { joinUsage, type Usage, usage } from "../model/usage.ts";
import { move, namesIn, scratchName, unlessMissing, writeDurably } from "./disk.ts";
import type { Branch } from "./journal.ts";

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
    const notes: Usage[] = [];
    for (const name of (await namesIn(join(this.#dir, folder))).filter((file) => file.endsWith(".json"))) {
      // A damaged note is one uncounted load, vote or session.
      await readFile(join(this.#dir, folder, name), "utf8")
        .then((text) => notes.push(usage.parse(JSON.parse(text))))
        .catch(() => {});
    }
    const joined = joinUsage(notes);
    joined.receipts.sort((a, b) => compareText(a.at, b.at));
    return joined;
  }
}
