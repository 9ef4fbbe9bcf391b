import { appendFileSync, mkdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { type ActivityEvent, activityEvent } from "../model/learning.ts";
import { namesIn } from "./disk.ts";

/** JSON Lines that are only ever added to, a file for each month. */
export class EventLog {
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** One write, so the lines of several processes never mix. Starting on a new line isolates a torn one. */
  append(event: Omit<ActivityEvent, "at">, at = new Date().toISOString()): void {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    appendFileSync(join(this.#dir, `${at.slice(0, 7)}.jsonl`), `\n${JSON.stringify({ at, ...event })}`, {
      mode: 0o600,
    });
  }

  /** Newest first. */
  async latest(
    limit = Number.POSITIVE_INFINITY,
    isWanted: (event: ActivityEvent) => boolean = () => true,
  ): Promise<ActivityEvent[]> {
    const events: ActivityEvent[] = [];
    for (const name of (await namesIn(this.#dir)).reverse()) {
      for (const line of (await readFile(join(this.#dir, name), "utf8")).split("\n").reverse()) {
        if (events.length >= limit) return events;
        try {
          const event = activityEvent.parse(JSON.parse(line));
          if (isWanted(event)) events.push(event);
        } catch {
          // Empty, or torn by a crash.
        }
      }
    }
    return events;
  }
}
