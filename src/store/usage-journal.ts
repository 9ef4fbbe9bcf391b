import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { dayOf } from "../model/ids.ts";
import { compareText } from "../model/text.ts";
import { type Receipt, receipt } from "../model/usage.ts";
import { move, namesIn, scratchName, unlessMissing, writeDurably } from "./disk.ts";
import type { Branch } from "./journal.ts";

/** One finished day's receipts for one branch. */
export interface UsageDay {
  day: string;
  branch: Branch;
  /** The same however often, and by whichever process, this day is handed over. */
  key: string;
  receipts: Receipt[];
}

/** Holds usage until its day is over, since a usage file is written once and never changed. */
export class UsageJournal {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  async append(branch: Branch, added: Receipt): Promise<void> {
    await writeDurably(
      join(this.#dir, `${dayOf(added.at)}.${branch}`, `${scratchName()}.json`),
      JSON.stringify(added),
    );
  }

  async waiting(): Promise<Receipt[]> {
    return (await Promise.all((await namesIn(this.#dir)).map((folder) => this.#read(folder)))).flat();
  }

  /** Hands over each day before `today`, and forgets it once `keep` has stored it. */
  async closeDays(today: string, keep: (day: UsageDay) => Promise<void>): Promise<void> {
    for (const folder of await namesIn(this.#dir)) {
      // Renaming seals the folder: a receipt that comes late starts a new one.
      const isOver = /^[\d-]+\.\w+$/.test(folder) && folder < today;
      if (isOver)
        await move(join(this.#dir, folder), join(this.#dir, `${folder}.${scratchName()}`)).catch(
          unlessMissing,
        );
    }
    for (const key of (await namesIn(this.#dir)).filter((folder) => folder.endsWith(".tmp"))) {
      const [day = "", branch] = key.split(".");
      const receipts = await this.#read(key);
      if (receipts.length > 0)
        await keep({ day, branch: branch === "shared" ? "shared" : "local", key, receipts });
      await rm(join(this.#dir, key), { recursive: true, force: true });
    }
  }

  async #read(folder: string): Promise<Receipt[]> {
    const receipts: Receipt[] = [];
    for (const name of (await namesIn(join(this.#dir, folder))).filter((file) => file.endsWith(".json"))) {
      // A damaged receipt is one uncounted load.
      await readFile(join(this.#dir, folder, name), "utf8")
        .then((text) => receipts.push(receipt.parse(JSON.parse(text))))
        .catch(() => {});
    }
    return receipts.sort((a, b) => compareText(a.at, b.at));
  }
}
