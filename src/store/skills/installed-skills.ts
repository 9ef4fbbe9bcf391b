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
const ORIGINALS = "adopted-skills";
const NOBODYS_WORK = ["__pycache__", ".DS_Store", "Thumbs.db"];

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
    return (await isThere(join(this.path, name))) || isThere(join(this.path, `${name}.md`));
  }

  /** Whether any store has installed this one. */
  isMarked(name: string): boolean {
    return isPlainFile(join(this.path, name, MARKER));
  }

  /** The skill appears whole, with its proof, in one rename. Returns what its user should be told. */
  async install(files: readonly SkillFile[], approval: Proof): Promise<string[]> {
    const name = approval.skill;
    const present = this.find(name);
    const notes = present ? await this.#saveEdits(present) : await this.#keepOriginal(name);
    const hashes = Object.fromEntries(files.map(({ path, bytes }) => [path, digest(bytes, 32)]));
    await this.#replace(name, (staged) =>
      writeFiles(staged, [
        ...files,
        // This keeps `git status` clean, with no change to any file of the project's.
        ...(this.checkout ? [textFile(".gitignore", "*\n")] : []),
        textFile(MARKER, formatJson({ store: this.#root, proof: approval, files: hashes })),
      ]),
    );
    return notes;
  }

  /** Puts back the user's own folder, if the skill had taken its place. Returns what they should be told. */
  async withdraw(skill: Installed): Promise<string[]> {
    const { name, path } = skill;
    const notes = await this.#saveEdits(skill);
    const original = this.#originalOf(name);
    if (await isThere(original)) {
      await this.#replace(name, (staged) => copy(original, staged));
      await rm(original, { recursive: true });
      return [...notes, `Your own ${name}, as it was before it was adopted, is back in ${path}.`];
    }
    await this.#inWorkshop((workshop) => move(path, join(workshop, scratchName())));
    // 0.1.0 did not note which folder an original came from.
    const kept = [name, `${name}.md`].map((entry) => join(this.#root, ORIGINALS, entry)).find(fingerprintOf);
    return kept ? [...notes, `Your own ${name}, as it was before it was adopted, is in ${kept}.`] : notes;
  }

  /** Clears away the remains of an install, even one that was killed. */
  async sweep(): Promise<void> {
    await rm(this.#workshop, { recursive: true, force: true });
    // Another store may be at work beside this one.
    await rmdir(join(this.path, WORKSHOP)).catch(() => {});
  }

  async #saveEdits(skill: Installed): Promise<string[]> {
    if (!(await this.#isEdited(skill))) return [];
    const saved = this.#newPlaceFor(skill.name);
    await copy(skill.path, saved);
    return [`${skill.name} had been edited by hand. That copy is now in ${saved}.`];
  }

  /** A hidden file, such as `.env`, and a link are edits too. */
  async #isEdited({ path, files }: Installed): Promise<boolean> {
    const present = await walk(path, "", (name) => NOBODYS_WORK.includes(name));
    for (const file of present.files) {
      if (file === MARKER || (this.checkout && file === ".gitignore")) continue;
      if (files[file] !== digest(await readFile(join(path, file)), 32)) return true;
    }
    return present.links.length > 0;
  }

  async #keepOriginal(name: string): Promise<string[]> {
    const path = join(this.path, name);
    if (!(await isThere(path))) return [];
    const kept = this.#originalOf(name);
    if (await isThere(kept)) {
      await copy(kept, this.#newPlaceFor(name));
      await rm(kept, { recursive: true });
    }
    await copy(path, kept);
    return [
      `The approved ${name} has taken the place of your own ${path}. Yours, with its hidden files, is kept in ${kept}, and comes back if the skill is withdrawn.`,
    ];
  }

  /** Each folder may have had an original of its own. */
  #originalOf(name: string): string {
    return join(this.#root, ORIGINALS, `from.${digest(this.path, 8)}`, name);
  }

  /** One sync may save the copies of several folders in the same millisecond. */
  #newPlaceFor(name: string): string {
    return join(this.#root, "edited-skills", `${name}-${Date.now()}-${digest(this.path, 4)}`);
  }

  #replace(name: string, stage: (staged: string) => Promise<void>): Promise<void> {
    return this.#inWorkshop(async (workshop) => {
      const staged = join(workshop, scratchName());
      await stage(staged);
      await move(join(this.path, name), join(workshop, scratchName())).catch(unlessMissing);
      await move(staged, join(this.path, name));
    });
  }

  get #workshop(): string {
    return join(this.path, WORKSHOP, digest(this.#root, 8));
  }

  async #inWorkshop(work: (workshop: string) => Promise<void>): Promise<void> {
    await mkdir(this.#workshop, { recursive: true });
    await work(this.#workshop).finally(() => this.sweep());
  }
}

/** A link counts, even one that leads nowhere. */
async function isThere(path: string): Promise<boolean> {
  return (await lstat(path).catch(unlessMissing)) !== undefined;
}

/** A link is copied as the link that it is. */
function copy(from: string, to: string): Promise<void> {
  return cp(from, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
}
