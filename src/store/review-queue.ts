import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../model/durations.ts";
import { digest } from "../model/ids.ts";
import { type ReviewJob, reviewerState, reviewJob, unreviewed } from "../model/learning.ts";
import { formatJson } from "../model/text.ts";
import { namesIn, scratchName, writeDurably } from "../system/disk.ts";
import { StateFile } from "../system/state-file.ts";

const FORGOTTEN_AFTER_MS = 30 * DAY_MS;

/** The reviewer's work, on disk, so that an exit at any moment only postpones it. */
export class ReviewQueue {
  readonly state: StateFile<typeof reviewerState>;
  readonly #jobs: string;
  readonly #sessions: string;

  constructor(dir: string) {
    this.state = new StateFile(join(dir, "state.json"), reviewerState);
    this.#jobs = join(dir, "jobs");
    this.#sessions = join(dir, "sessions");
  }

  unreviewed(session: string): StateFile<typeof unreviewed> {
    return new StateFile(join(this.#sessions, `${digest(session, 16)}.json`), unreviewed);
  }

  async add(job: ReviewJob): Promise<string> {
    const path = join(this.#jobs, `${Date.now()}-${scratchName()}.json`);
    await writeDurably(path, formatJson(job));
    return path;
  }

  /** Oldest first. */
  async jobs(): Promise<StateFile<typeof reviewJob>[]> {
    const names = (await namesIn(this.#jobs)).filter((name) => name.endsWith(".json"));
    return names.map((name) => new StateFile(join(this.#jobs, name), reviewJob));
  }

  remove({ path }: { path: string }): Promise<void> {
    return rm(path, { force: true });
  }

  async forgetOldSessions(): Promise<void> {
    for (const path of (await namesIn(this.#sessions)).map((name) => join(this.#sessions, name))) {
      const stats = await stat(path).catch(() => undefined);
      const age = stats ? Date.now() - stats.mtimeMs : 0;
      if (age > FORGOTTEN_AFTER_MS) await rm(path, { force: true, recursive: true });
    }
  }
}
