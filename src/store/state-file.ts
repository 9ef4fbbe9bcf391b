import { basename, dirname } from "node:path";
import type { z } from "zod";
import { messageOf, validate, WikiSkillError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { decodeText, formatJson, parseJson } from "../model/text.ts";
import { fingerprintOf, readInput, writeDurably } from "./disk.ts";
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
  async read(): Promise<z.output<Schema>> {
    const fingerprint = fingerprintOf(this.path);
    if (this.#last?.fingerprint === fingerprint) return this.#last.value;
    const value = await this.#stored()
      .then((stored) => validate(this.#schema, stored, this.path))
      .catch((error: unknown) => {
        throw new WikiSkillError(
          "store-unreadable",
          `${messageOf(error)}. Mend it, or run \`wikiskill doctor\`.`,
        );
      });
    this.#last = { fingerprint, value };
    return value;
  }

  /** Sets the keys that `change` returns and leaves the rest as stored, so defaults are never written down. */
  update(change: (stored: Partial<z.output<Schema>>) => Partial<z.output<Schema>>): Promise<void> {
    return withLock({ root: dirname(this.path) }, basename(this.path), async () => {
      const stored = Object(await this.#stored());
      const next = { ...stored, ...change(stored) };
      validate(this.#schema, next);
      if (formatJson(next) !== formatJson(stored)) await writeDurably(this.path, formatJson(next));
      this.#last = undefined;
    });
  }

  async #stored(): Promise<unknown> {
    if (!fingerprintOf(this.path)) return {};
    const text = decodeText(await readInput(this.path, LIMITS.inputBytes), this.path);
    return parseJson(text.trim() || "{}", this.path);
  }
}
