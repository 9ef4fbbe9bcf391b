import { readFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { z } from "zod";
import { validate } from "../model/errors.ts";
import { decodeText, formatJson, parseJson } from "../model/text.ts";
import { unlessMissing, writeDurably } from "./disk.ts";
import { withLock } from "./lock.ts";

/** A small JSON file in the root that several processes read and change. A missing one reads as `{}`. */
export class StateFile<Schema extends z.ZodType<object>> {
  readonly path: string;
  readonly #schema: Schema;

  constructor(path: string, schema: Schema) {
    this.path = path;
    this.#schema = schema;
  }

  async read(): Promise<z.output<Schema>> {
    return validate(this.#schema, await this.#stored(), this.path);
  }

  /** Sets the keys that `change` returns and leaves the rest as stored, so defaults are never written down. */
  update(change: (stored: Partial<z.output<Schema>>) => Partial<z.output<Schema>>): Promise<void> {
    return withLock({ root: dirname(this.path) }, basename(this.path), async () => {
      const stored = Object(await this.#stored());
      const next = { ...stored, ...change(stored) };
      validate(this.#schema, next);
      await writeDurably(this.path, formatJson(next));
    });
  }

  async #stored(): Promise<unknown> {
    const bytes = await readFile(this.path).catch(unlessMissing);
    return parseJson((bytes && decodeText(bytes, this.path).trim()) || "{}", this.path);
  }
}
