import { readFileSync, statSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Installation, installation } from "../../model/meaning.ts";
import { formatJson, jsonOrNothing } from "../../model/text.ts";
import { sha256Of } from "../../system/checksum.ts";
import { fingerprintOf, move, writeDurably } from "../../system/disk.ts";

/** Windows holds a library for a moment after its process has ended. */
const WHOLLY = { recursive: true, force: true, maxRetries: 5 };

/** Why the service last gave up. */
export interface Trouble {
  reason: string;
  at: number;
}

/** All that search by meaning keeps on a machine. It is a cache: deleting it switches meaning off, and loses nothing. */
export class MeaningFolder {
  readonly path: string;
  readonly model: string;
  readonly runtime: string;
  readonly vectorsFile: string;
  readonly #installationFile: string;
  readonly #troubleFile: string;

  constructor(path: string) {
    this.path = path;
    this.model = join(path, "model");
    this.runtime = join(path, "runtime");
    this.vectorsFile = join(path, "vectors");
    this.#installationFile = join(path, "installed.json");
    this.#troubleFile = join(path, "trouble.txt");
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
    if (!this.isOn) return undefined;
    return installation.safeParse(jsonOrNothing(readFileSync(this.#installationFile, "utf8"))).data;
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

  trouble(): Trouble | undefined {
    try {
      return { reason: readFileSync(this.#troubleFile, "utf8"), at: statSync(this.#troubleFile).mtimeMs };
    } catch {
      return undefined;
    }
  }

  noteTrouble(reason: string): Promise<void> {
    return writeFile(this.#troubleFile, reason);
  }

  forgetTrouble(): Promise<void> {
    return rm(this.#troubleFile, { force: true });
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
    await this.forgetTrouble();
    await writeDurably(this.#installationFile, formatJson(staged));
    await this.staged.erase();
  }

  erase(): Promise<void> {
    return rm(this.path, WHOLLY);
  }
}
