// The reviewer's work, on disk, so that an exit at any moment only postpones it.
import { existsSync } from "node:fs";
import { appendFile, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { AgentName } from "../model/agents.ts";
import { DAY_MS } from "../model/durations.ts";
import { digest } from "../model/ids.ts";
import type { Moment, ReflectionJob, Source } from "../model/reflection.ts";
import { assignment, reflectionJob, reflectionState, trailRow, unreviewed } from "../model/reflection.ts";
import { formatJson, jsonOrNothing } from "../model/text.ts";
import { namesIn, scratchName, unlessMissing, writeDurably } from "../system/disk.ts";
import { StateFile } from "../system/state-file.ts";

const TRAIL_KEPT_MS = 2 * DAY_MS;
const WORK_KEPT_MS = 30 * DAY_MS;
const FLAG = ".flagged";

export type JobFile = StateFile<typeof reflectionJob>;

export class Reflections {
  readonly state: StateFile<typeof reflectionState>;
  readonly #dir: string;

  constructor(dir: string) {
    this.#dir = dir;
    this.state = new StateFile(join(dir, "state.json"), reflectionState);
  }

  /** DSH's lies where earlier releases look, and no other does: they would give any job there to DSH's model. */
  of(agent: AgentName): Queue {
    return new Queue(agent === "dsh" ? this.#dir : join(this.#dir, agent));
  }
}

/** One agent's part of the work. */
export class Queue {
  /** The folder in which that agent is started. It holds nothing of a project's. */
  readonly desk: string;
  readonly assignment: StateFile<typeof assignment>;
  readonly #jobs: string;
  readonly #sessions: string;

  constructor(dir: string) {
    this.desk = join(dir, "desk");
    this.assignment = new StateFile(join(dir, "assignment.json"), assignment);
    this.#jobs = join(dir, "jobs");
    this.#sessions = join(dir, "sessions");
  }

  /** Leaves these files on the desk, and no others. */
  async layDesk(files: Record<string, string>): Promise<void> {
    await rm(this.desk, { force: true, recursive: true });
    await mkdir(this.desk, { recursive: true, mode: 0o700 });
    for (const [path, text] of Object.entries(files)) await writeDurably(join(this.desk, path), text);
  }

  trailOf(session: string): Trail {
    return new Trail(join(this.#sessions, digest(session, 16)));
  }

  async flaggedTrails(): Promise<Trail[]> {
    const flags = (await namesIn(this.#sessions)).filter((name) => name.endsWith(FLAG));
    return flags.map((name) => new Trail(join(this.#sessions, name.slice(0, -FLAG.length))));
  }

  async add(job: ReflectionJob): Promise<JobFile> {
    const path = join(this.#jobs, `${Date.now()}-${scratchName()}.json`);
    await writeDurably(path, formatJson(job));
    return new StateFile(path, reflectionJob);
  }

  /** Oldest first. */
  async jobs(): Promise<JobFile[]> {
    const names = (await namesIn(this.#jobs)).filter((name) => name.endsWith(".json"));
    return names.map((name) => new StateFile(join(this.#jobs, name), reflectionJob));
  }

  remove({ path }: { path: string }): Promise<void> {
    return rm(path, { force: true });
  }

  async empty(): Promise<void> {
    for (const folder of [this.#sessions, this.#jobs]) await rm(folder, { force: true, recursive: true });
  }

  /** Removes the trails that have long been idle, and the jobs that nobody has tried for longer still. */
  async clearAway(): Promise<void> {
    for (const folder of [this.#sessions, this.#jobs])
      for (const path of (await namesIn(folder)).map((name) => join(folder, name))) {
        const isDone = path.endsWith(".jsonl") && !existsSync(path.replace(/\.jsonl$/, FLAG));
        if ((await idleMsOf(path)) > (isDone ? TRAIL_KEPT_MS : WORK_KEPT_MS))
          await rm(path, { force: true, recursive: true });
      }
  }
}

export interface TrailSoFar {
  moments: Moment[];
  /** How many of them the reviewer has been given. */
  handedOver: number;
  /** As of the last moment. A session's origins only grow. */
  source?: Source;
  /** What an earlier release had kept of this session. */
  earlier: string;
  idleMs: number;
}

/** What one session has done. Its hooks append to it side by side, so no line is ever rewritten. */
export class Trail {
  readonly #rows: string;
  readonly #flag: string;
  readonly #earlier: StateFile<typeof unreviewed>;

  constructor(stem: string) {
    this.#rows = `${stem}.jsonl`;
    this.#flag = `${stem}${FLAG}`;
    this.#earlier = new StateFile(`${stem}.json`, unreviewed);
  }

  /** It may have a matter for the reviewer. A hook can tell this without reading it. */
  get isFlagged(): boolean {
    return existsSync(this.#flag);
  }

  flag(isFlagged: boolean): Promise<void> {
    return isFlagged ? writeFile(this.#flag, "") : rm(this.#flag, { force: true });
  }

  async add(moment: Moment, source: Source): Promise<void> {
    await this.#append({ moment, source });
    if (moment.raised?.length) await this.flag(true);
  }

  async noteHandedOver(moments: number): Promise<void> {
    await this.#append({ handedOver: moments });
    await rm(this.#earlier.path, { force: true });
  }

  async read(): Promise<TrailSoFar> {
    const { transcript: earlier } = await this.#earlier.read().catch(() => ({ transcript: "" }));
    const trail: TrailSoFar = { moments: [], handedOver: 0, earlier, idleMs: await idleMsOf(this.#rows) };
    const text = (await readFile(this.#rows, "utf8").catch(unlessMissing)) ?? "";
    for (const line of text.split("\n")) {
      const { data: row } = trailRow.safeParse(jsonOrNothing(line));
      if (!row) continue;
      if ("handedOver" in row) trail.handedOver = row.handedOver;
      else {
        trail.moments.push(row.moment);
        // Not every event names the model.
        trail.source = { ...row.source, route: { ...trail.source?.route, ...row.source.route } };
      }
    }
    return trail;
  }

  async remove(): Promise<void> {
    for (const path of [this.#rows, this.#flag, this.#earlier.path]) await rm(path, { force: true });
  }

  /** The line break comes first, so that a line which a crash has torn spoils no other. */
  async #append(row: object): Promise<void> {
    await mkdir(dirname(this.#rows), { recursive: true, mode: 0o700 });
    await appendFile(this.#rows, `\n${JSON.stringify(row)}`, { mode: 0o600 });
  }
}

async function idleMsOf(path: string): Promise<number> {
  const stats = await stat(path).catch(unlessMissing);
  return stats ? Date.now() - stats.mtimeMs : 0;
}
