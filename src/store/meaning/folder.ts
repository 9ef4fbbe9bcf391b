import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { MINUTE_MS } from "../../model/durations.ts";
import { type Installation, installation } from "../../model/meaning.ts";
import { formatJson, parseJson } from "../../model/text.ts";
import { isRunning } from "../../system/channel.ts";
import { sha256Of } from "../../system/checksum.ts";
import { fingerprintOf, move, writeDurably } from "../../system/disk.ts";

/** Windows holds a library for a moment after its process has ended. */
const WHOLLY = { recursive: true, force: true, maxRetries: 5 };

/** A process id is given to another in the end, so it is believed only this long. */
const LONGEST_LOAD_MS = 5 * MINUTE_MS;

/** Why the service last gave up. */
export interface Trouble {
  reason: string;
  at: number;
}

const lastStart = z.object({ at: z.number(), pid: z.int(), fault: z.string().optional() });

/** All that search by meaning keeps on a machine. It is a cache: deleting it switches meaning off, and loses nothing. */
export class MeaningFolder {
  readonly path: string;
  readonly model: string;
  readonly runtime: string;
  readonly vectorsFile: string;
  readonly #installationFile: string;
  readonly #startFile: string;

  constructor(path: string) {
    this.path = path;
    this.model = join(path, "model");
    this.runtime = join(path, "runtime");
    this.vectorsFile = join(path, "vectors");
    this.#installationFile = join(path, "installed.json");
    this.#startFile = join(path, "start.json");
  }

  static in(root: string): MeaningFolder {
    return new MeaningFolder(join(root, "meaning"));
  }

  /** Where the next model is put together, while this one still answers. */
  get staged(): MeaningFolder {
    return new MeaningFolder(join(this.path, "staged"));
  }

  /** Differs with each installation, and is "" while meaning is off. */
  get fingerprint(): string {
    return fingerprintOf(this.#installationFile);
  }

  get isOn(): boolean {
    return this.fingerprint !== "";
  }

  /** Undefined if meaning is off, or the list is damaged. */
  installed(): Installation | undefined {
    return readOrNothing(this.#installationFile, installation);
  }

  /** Names the first file that is not as it was installed. */
  async damage(): Promise<string | undefined> {
    const installed = this.installed();
    if (!installed) return `${this.#installationFile} is damaged.`;
    for (const [name, expected] of Object.entries(installed.files)) {
      const path = join(this.path, name);
      const actual = await sha256Of(path);
      if (actual !== expected) return `${path} is ${actual ? "damaged" : "missing"}.`;
    }
    return undefined;
  }

  /** Loading can block its process for so long that its lock looks abandoned. */
  get isLoading(): boolean {
    const start = this.#unfinishedStart();
    return (
      start !== undefined && !start.fault && Date.now() - start.at < LONGEST_LOAD_MS && isRunning(start.pid)
    );
  }

  trouble(): Trouble | undefined {
    if (this.isLoading) return undefined;
    const start = this.#unfinishedStart();
    return (
      start && { at: start.at, reason: start.fault ?? "It crashed, or was ended, while it was loading." }
    );
  }

  /** A crash leaves no error to catch, so a start is written down first, and forgotten once it has worked. */
  noteStart(fault?: string): Promise<void> {
    return writeDurably(this.#startFile, formatJson({ at: Date.now(), pid: process.pid, fault }));
  }

  forgetStart(): Promise<void> {
    return rm(this.#startFile, { force: true });
  }

  switchOff(): Promise<void> {
    return rm(this.#installationFile, { force: true });
  }

  /** Puts what was staged in place. The list of its files comes last, since that switches meaning on. */
  async switchOn(staged: Installation): Promise<void> {
    for (const part of ["model", "runtime"] as const) {
      await rm(this[part], WHOLLY);
      await move(this.staged[part], this[part]);
    }
    await this.forgetStart();
    await writeDurably(this.#installationFile, formatJson(staged));
    await this.staged.erase();
  }

  erase(): Promise<void> {
    return rm(this.path, WHOLLY);
  }

  #unfinishedStart(): z.output<typeof lastStart> | undefined {
    return readOrNothing(this.#startFile, lastStart);
  }
}

function readOrNothing<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined {
  try {
    return schema.parse(parseJson(readFileSync(path, "utf8")));
  } catch {
    return undefined;
  }
}
