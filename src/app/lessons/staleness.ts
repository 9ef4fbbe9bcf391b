import { join } from "node:path";
import { filesOfCheckout } from "../../git/checkout-files.ts";
import { workTreeAround } from "../../git/work-trees.ts";
import { once } from "../../model/once.ts";
import { fileOrGlob } from "../../model/paths.ts";
import type { Project } from "../../model/project.ts";
import { idsOf } from "../../model/project.ts";
import type { Lesson } from "../../model/records.ts";
import type { CheckoutFiles } from "../../rules/learn/freshness.ts";
import { areGone, ownFilesOf } from "../../rules/learn/freshness.ts";
import type { Pattern } from "../../rules/wiki/fold.ts";
import { ruleBehind, standsIn } from "../../rules/wiki/imported-rules.ts";
import { fileMovesOf } from "../../store/file-moves.ts";
import { fingerprintOf, walk } from "../../system/disk.ts";
import { smallText } from "../../system/small-text.ts";
import type { Caller } from "../machine/caller.ts";
import type { Needs } from "../machine/machine.ts";

/** Tells which lessons are about files that a project no longer has, or are rules that it has dropped. It runs git only if some seem to be. */
export class Staleness {
  readonly #project: Project;
  readonly #read: () => Promise<CheckoutFiles>;
  readonly #texts = new Map<string, string | undefined>();
  #files: CheckoutFiles | undefined;

  constructor({ options, state }: Needs<"options" | "state">, project: Project) {
    const { folder } = project;
    this.#project = project;
    this.#read = once(async () => {
      const listed = workTreeAround(folder)
        ? await filesOfCheckout(options.env, folder)
        : (await walk(folder, "", (name) => /^(\.|node_modules$)/.test(name))).files;
      return { present: listed, moves: await fileMovesOf(state.root, folder, options) };
    });
  }

  async among(patterns: readonly Pattern[]): Promise<Pattern[]> {
    const lacksFile = (pattern: Pattern): boolean => {
      const { source } = this.#ownRule(pattern) ?? {};
      return (
        this.#missingFilesOf(pattern) !== undefined ||
        (source !== undefined && this.#textOf(source) === undefined)
      );
    };
    if (patterns.some(lacksFile)) this.#files = await this.#read();
    return patterns.filter((pattern) => this.isKnownStale(pattern));
  }

  async has(pattern: Pattern): Promise<boolean> {
    return (await this.among([pattern])).length > 0;
  }

  async hasLostItsFiles(pattern: Pattern): Promise<boolean> {
    return (await this.has(pattern)) && this.#areFilesGone(pattern);
  }

  /** Files that have gone are known only once `among` has had cause to look. */
  isKnownStale(pattern: Pattern): boolean {
    return this.#isDropped(pattern) || this.#areFilesGone(pattern);
  }

  #isDropped(pattern: Pattern): boolean {
    const { source, general } = this.#ownRule(pattern) ?? {};
    if (source === undefined) return false;
    const text = this.#textOf(source);
    if (text !== undefined) return !standsIn(text, general);
    // A teammate's file may not have reached this checkout yet, so git must have seen it go.
    const { present = [], moves } = this.#files ?? {};
    return present.includes(source) || (moves?.has(source) === true && moves.get(source) === undefined);
  }

  #ownRule(pattern: Pattern): Lesson | undefined {
    const rule = ruleBehind(pattern);
    const isOwn = this.#project.folder !== "" && idsOf(this.#project).includes(rule?.project ?? "");
    // Anyone who can push may have written its path.
    return isOwn && fileOrGlob(rule?.source ?? "") ? rule : undefined;
  }

  #textOf(source: string): string | undefined {
    if (!this.#texts.has(source)) this.#texts.set(source, smallText(join(this.#project.folder, source)));
    return this.#texts.get(source);
  }

  #areFilesGone(pattern: Pattern): boolean {
    const entries = this.#files && this.#missingFilesOf(pattern);
    if (!this.#files || !entries) return false;
    // git lists a file that was deleted until that is staged.
    const present = this.#files.present.filter((path) => !entries.includes(path));
    return areGone(pattern, entries, { ...this.#files, present });
  }

  /** Undefined if it has no files here, or if one of them is plainly there. */
  #missingFilesOf(pattern: Pattern): string[] | undefined {
    const { folder, isUnknown } = this.#project;
    const entries = isUnknown || folder === "" ? [] : ownFilesOf(pattern, idsOf(this.#project));
    return entries.length > 0 && entries.every((entry) => !fingerprintOf(join(folder, entry)))
      ? entries
      : undefined;
  }
}

export async function stalenessFor(
  machine: Needs<"options" | "identity" | "state">,
  { cwd }: Caller,
): Promise<Staleness> {
  return new Staleness(machine, await machine.identity.project(cwd));
}
