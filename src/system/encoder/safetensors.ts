import { openSync, readSync } from "node:fs";
import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { invalidInput, validate } from "../../model/errors.ts";
import { parseJson } from "../../model/text.ts";

const HEADER_BYTES = 10_000_000;

const entry = z.object({
  dtype: z.enum(["F32", "BF16"], "must be F32 or BF16"),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

export interface Tensor {
  shape: number[];
  values: Float32Array;
}

/** A file of weights, read piece by piece. Most of a multilingual model is its table of words, which stays on disk. */
export class Safetensors {
  readonly #fd: number;
  readonly #header: Record<string, unknown>;
  readonly #start: number;

  constructor(path: string) {
    this.#fd = openSync(path, "r");
    const length = Number(new DataView(this.#bytes(0, 8)).getBigUint64(0, true));
    if (length > HEADER_BYTES) throw invalidInput(`${path} is not a safetensors file.`);
    this.#header = fieldsOf(parseJson(Buffer.from(this.#bytes(8, length)).toString(), path));
    this.#start = 8 + length;
  }

  tensor(name: string): Tensor {
    const {
      dtype,
      shape,
      data_offsets: [from, to],
    } = validate(entry, this.#header[name], name);
    return { shape, values: this.#numbers(dtype, from, to - from) };
  }

  /** The way to read one row of a table. */
  rowsOf(name: string): (row: number) => Float32Array {
    const {
      dtype,
      shape: [rows = 1],
      data_offsets: [from, to],
    } = validate(entry, this.#header[name], name);
    const rowBytes = (to - from) / rows;
    return (row) => this.#numbers(dtype, from + row * rowBytes, rowBytes);
  }

  #numbers(dtype: "F32" | "BF16", offset: number, length: number): Float32Array {
    const bytes = this.#bytes(this.#start + offset, length);
    if (dtype === "F32") return new Float32Array(bytes);
    // A bfloat16 is the upper half of a float32.
    return new Float32Array(new Uint32Array(new Uint16Array(bytes)).map((half) => half << 16).buffer);
  }

  #bytes(position: number, length: number): ArrayBuffer {
    const bytes = new Uint8Array(length);
    readSync(this.#fd, bytes, 0, length, position);
    return bytes.buffer;
  }
}
