// The saved vectors: a checksum, then the name of the model that made them and the vectors, as V8 serializes them.

import { readFile, rm } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { digest } from "../../model/ids.ts";
import type { SavedVector } from "../../rules/meaning/vector-index.ts";
import { writeDurably } from "../../system/disk.ts";

const CHECKSUM_CHARS = 16;

interface SavedVectors {
  madeBy: string;
  vectors: SavedVector[];
}

/** Undefined if the file is missing or damaged. */
export async function readVectors(path: string): Promise<SavedVectors | undefined> {
  try {
    const bytes = await readFile(path);
    const body = bytes.subarray(CHECKSUM_CHARS);
    if (bytes.toString("latin1", 0, CHECKSUM_CHARS) !== digest(body, CHECKSUM_CHARS)) return undefined;
    return deserialize(body);
  } catch {
    return undefined;
  }
}

export function writeVectors(path: string, saved: SavedVectors): Promise<void> {
  const body = serialize(saved);
  return writeDurably(path, Buffer.concat([Buffer.from(digest(body, CHECKSUM_CHARS)), body]));
}

/** A damaged file may still hold what is to go, so it goes whole. */
export async function keepOnlyVectors(path: string, keys: ReadonlySet<number>): Promise<void> {
  const saved = await readVectors(path);
  if (!saved) return rm(path, { force: true });
  const vectors = saved.vectors.filter(([key]) => keys.has(key));
  if (vectors.length < saved.vectors.length) await writeVectors(path, { ...saved, vectors });
}
