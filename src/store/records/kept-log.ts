import { appendFileSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import type { Kept } from "../../model/kept.ts";
import { kept } from "../../model/kept.ts";
import { jsonOrNothing } from "../../model/text.ts";
import { unlessMissing } from "../../system/disk.ts";

/**
 * Why each local entry is local. It lies beside the repository, since an entry's file never changes:
 * not when it is shared, and not when its team is left.
 */
export class KeptLog {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  async add(notes: readonly Kept[]): Promise<void> {
    if (notes.length === 0) return;
    // The line break comes first, so that a line torn by a crash spoils no other.
    const lines = notes.map((note) => `\n${JSON.stringify(note)}`).join("");
    // Losing a `no-team` line to a power cut can only make `share` ask.
    if (notes.every(({ reason }) => reason === "no-team")) appendFileSync(this.#path, lines, { mode: 0o600 });
    else await appendFile(this.#path, lines, { mode: 0o600, flush: true });
  }

  /** All that was noted of each id. An earlier release noted nothing. */
  async read(): Promise<Map<string, Kept[]>> {
    const text = (await readFile(this.#path, "utf8").catch(unlessMissing)) ?? "";
    const notes = text.split("\n").flatMap((line) => kept.safeParse(jsonOrNothing(line)).data ?? []);
    const byId = new Map<string, Kept[]>();
    for (const note of notes) for (const id of note.ids) byId.set(id, [...(byId.get(id) ?? []), note]);
    return byId;
  }
}
