import { readdirSync, readFileSync } from "node:fs";
import { cp, lstat, mkdir, readFile, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { digest } from "../../model/ids.ts";
import { type Proof, proof } from "../../model/pulls.ts";
import { formatJson } from "../../model/text.ts";
import { type SkillFile, textFile } from "../../rules/skills/files.ts";
import {
  fingerprintOf,
  isPlainFile,
  move,
  scratchName,
  unlessMissing,
  walk,
  writeFiles,
} from "../../system/disk.ts";

const MARKER = ".wikiskill.json";
/** Skill loaders look one level deep, so they never see a skill being written in here. */
const WORKSHOP = ".wikiskill-work";

const marker = z.object({ store: z.string(), proof, files: z.record(z.string(), z.string()) });

export interface Installed {
  name: string;
  path: string;
  proof: Proof;
  checkout?: string;
  /** The hash of each file as it was installed. */
  files: Record<string, string>;
}

export function lacksFiles({ path, files }: Installed): boolean {
  return Object.keys(files).some((file) => !isPlainFile(join(path, file)));
}

/** One folder that agents load skills from. Only what this store installed there is ever touched. */
export class SkillDir {
  readonly path: string;
  readonly #root: string;

  /** Present if it lies in a project's checkout. */
  readonly checkout: string | undefined;

  constructor(path: string, storeRoot: string, checkout?: string) {
    this.checkout = checkout;
    this.path = path;
    this.#root = storeRoot;
  }

  /** Synchronous, since the guard needs it. */
  list(): Installed[] {
    const names = fingerprintOf(this.path) ? readdirSync(this.path).sort() : [];
    return names.flatMap((name) => this.find(name) ?? []);
  }

  find(name: string): Installed | undefined {
    const path = join(this.path, name);
    try {
      const marked = marker.parse(JSON.parse(readFileSync(join(path, MARKER), "utf8")));
      // A copy under another name is a person's own skill.
      const isOurs = marked.proof.skill === name && marked.store === this.#root;
      return isOurs ? { name, path, checkout: this.checkout, ...marked } : undefined;
    } catch {
      return undefined;
    }
  }

  /** Whether a skill of this name is here, as a folder or as a flat file. */
  async holds(name: string): Promise<boolean> {
    const stats = await Promise.all(
      [name, `${name}.md`].map((entry) => lstat(join(this.path, entry)).catch(unlessMissing)),
    );
    return stats.some(Boolean);
  }

  /** Whether any store has installed this one. */
  isMarked(name: string): boolean {
    return isPlainFile(join(this.path, name, MARKER));
  }

  async isEdited({ path, files }: Installed): Promise<boolean> {
    const present = (await walk(path, "", (name) => name.startsWith(".") || name === "__pycache__")).files;
    for (const file of present) if (files[file] !== digest(await readFile(join(path, file)), 32)) return true;
    return false;
  }

  /** The skill appears whole, with its proof, in one rename. */
  install(files: readonly SkillFile[], approval: Proof): Promise<void> {
    return this.#inWorkshop(async (workshop) => {
      const staged = join(workshop, scratchName());
      const target = join(this.path, approval.skill);
      const hashes = Object.fromEntries(files.map(({ path, bytes }) => [path, digest(bytes, 32)]));
      await writeFiles(staged, [
        ...files,
        // This keeps `git status` clean, with no change to any file of the project's.
        ...(this.checkout ? [textFile(".gitignore", "*\n")] : []),
        textFile(MARKER, formatJson({ store: this.#root, proof: approval, files: hashes })),
      ]);
      await move(target, join(workshop, scratchName())).catch(unlessMissing);
      await move(staged, target);
    });
  }

  /** Copies a skill into the store if a person has edited it, and says where. */
  async saveEdits(skill: Installed): Promise<string | undefined> {
    if (!(await this.isEdited(skill))) return undefined;
    const saved = join(this.#root, "edited-skills", `${skill.name}-${Date.now()}`);
    await cp(skill.path, saved, { recursive: true });
    return saved;
  }

  /** Keeps a copy of the folder that an adopted skill is about to replace. */
  async keepOriginal(name: string): Promise<void> {
    await cp(join(this.path, name), join(this.#root, "adopted-skills", name), { recursive: true });
  }

  withdraw(name: string): Promise<void> {
    return this.#inWorkshop((workshop) => move(join(this.path, name), join(workshop, scratchName())));
  }

  /** Clears away the remains of an install, even one that was killed. */
  async sweep(): Promise<void> {
    await rm(this.#workshop, { recursive: true, force: true });
    // Another store may be at work beside this one.
    await rmdir(join(this.path, WORKSHOP)).catch(() => {});
  }

  get #workshop(): string {
    return join(this.path, WORKSHOP, digest(this.#root, 8));
  }

  async #inWorkshop(work: (workshop: string) => Promise<void>): Promise<void> {
    await mkdir(this.#workshop, { recursive: true });
    await work(this.#workshop).finally(() => this.sweep());
  }
}
