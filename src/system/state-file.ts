import { readFileSync, statSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type * as z from "zod";
import { fieldsOf } from "../model/collections.ts";
import { messageOf, validate, WikiSkillError } from "../model/errors.ts";
import { withKeysOf } from "../model/fields.ts";
import { LIMITS, overLimit } from "../model/limits.ts";
import { decodeText, formatJson, parseJson } from "../model/text.ts";
import { fingerprintOf, writeDurably } from "./disk.ts";
import { withLock } from "./lock.ts";

/** A small JSON file in the root that several processes read and change. A missing one reads as `{}`. */
export class StateFile<Schema extends z.ZodType<object>> {
  readonly path: string;
  readonly #schema: Schema;
  #last: { fingerprint: string; value: z.output<Schema> } | undefined;

  constructor(path: string, schema: Schema) {
    this.path = path;
    this.#schema = schema;
  }

  /** Returns the same object for as long as the file has not changed. */
  readNow(): z.output<Schema> {
    const fingerprint = fingerprintOf(this.path);
    if (this.#last?.fingerprint === fingerprint) return this.#last.value;
    try {
      this.#last = { fingerprint, value: validate(this.#schema, this.#stored(), this.path) };
      return this.#last.value;
    } catch (error) {
      throw new WikiSkillError(
        "store-unreadable",
        `${messageOf(error)}. Mend it, or run \`wikiskill doctor\`.`,
      );
    }
  }

  async read(): Promise<z.output<Schema>> {
    return this.readNow();
  }

  /** Sets the keys that `change` returns and leaves the rest as stored, so defaults are never written down. */
  async update(change: (stored: Partial<z.output<Schema>>) => Partial<z.output<Schema>>): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await withLock({ root: dirname(this.path) }, basename(this.path), async () => {
      // It is checked below, together with the change, so that a change can mend a bad value.
      const stored = fieldsOf(this.#stored()) as Partial<z.output<Schema>>;
      const next = { ...stored, ...change(stored) };
      validate(this.#schema, next);
      if (formatJson(next) !== formatJson(stored)) await writeDurably(this.path, formatJson(next));
      this.#last = undefined;
    });
  }

  /** For a file in which a lost update costs less than waiting for a lock. It does not create the folder. */
  async overwrite(value: z.output<Schema>): Promise<void> {
    if (fingerprintOf(dirname(this.path))) await writeDurably(this.path, formatJson(value));
  }

  #stored(): unknown {
    const size = fingerprintOf(this.path) ? statSync(this.path).size : 0;
    if (size > LIMITS.entryBytes)
      throw new WikiSkillError("too-large", `${this.path} ${overLimit(size, "bytes", LIMITS.entryBytes)}`);
    const text = size > 0 ? decodeText(readFileSync(this.path), this.path).trim() : "";
    return withKeysOf(this.#schema, parseJson(text || "{}", this.path));
  }
}
