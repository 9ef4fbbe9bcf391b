import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { WikiSkillError } from "../model/errors.ts";
import type { Preferences, Settings } from "../model/settings.ts";
import { settings } from "../model/settings.ts";
import { decodeText } from "../model/text.ts";
import { protectsAnything, safeSideOf } from "../rules/sharing/safe-side.ts";
import { fingerprintOf, scratchName } from "../system/disk.ts";
import { StateFile } from "../system/state-file.ts";

/** A person's settings. A copy of their last readable state keeps a damaged or lost file from passing for the defaults. */
export class SettingsFile extends StateFile<typeof settings> {
  readonly #copy: StateFile<typeof settings>;
  #checked: string | undefined;

  constructor(root: string) {
    super(join(root, "settings.json"), settings);
    this.#copy = new StateFile(join(root, "settings.last-read.json"), settings);
  }

  override readNow(): Settings {
    const fingerprint = fingerprintOf(this.path);
    if (fingerprint === this.#checked) return super.readNow();
    const value = super.readNow();
    const text = this.#requireText();
    if (text && fingerprint === fingerprintOf(this.path)) this.#keepCopy(text);
    this.#checked = fingerprint;
    return value;
  }

  override async update(change: (stored: Partial<Settings>) => Partial<Settings>): Promise<void> {
    this.#requireText();
    await super.update(change);
    this.readNow();
  }

  /** What holds while `readNow` fails. */
  safeSide(): Preferences {
    return safeSideOf(textOf(this.path) ?? "", this.#lastRead());
  }

  #requireText(): string | undefined {
    const text = textOf(this.path);
    if (text?.trim() === "") throw this.#lost("is empty");
    if (fingerprintOf(this.path)) return text;
    const last = this.#lastRead();
    if (last && protectsAnything(last)) throw this.#lost("is missing");
    return undefined;
  }

  #lost(fault: string): WikiSkillError {
    const restore = this.#lastRead() ? `Copy ${this.#copy.path} over it` : "Restore it";
    return new WikiSkillError(
      "store-unreadable",
      `${this.path} ${fault}, so nothing shows which projects are private. ${restore}, or write {} into it to start afresh.`,
    );
  }

  #lastRead(): Settings | undefined {
    try {
      return textOf(this.#copy.path)?.trim() ? this.#copy.readNow() : undefined;
    } catch {
      return undefined;
    }
  }

  #keepCopy(text: string): void {
    if (textOf(this.#copy.path) === text) return;
    const scratch = join(dirname(this.path), scratchName());
    try {
      writeFileSync(scratch, text, { mode: 0o600 });
      renameSync(scratch, this.#copy.path);
    } catch {
      // A store that cannot be written to can still be read.
    }
  }
}

/** Undefined if the file cannot be read, for whatever reason. */
function textOf(path: string): string | undefined {
  try {
    return decodeText(readFileSync(path));
  } catch {
    return undefined;
  }
}
