import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
import { writeDurably } from "../../system/disk.ts";

// What has been added since a catalog was saved. Saving a catalog is slow, so it is seldom done, and without
// this every start would ask git for the same few records. It lies beside its catalog, and is discarded with it.

/** One that is missing or damaged is simply not used. gzip is there only for its checksum. */
export function readSupplement<Content>(dir: string, catalog: string): Content | undefined {
  try {
    return deserialize(gunzipSync(readFileSync(pathOf(dir, catalog))));
  } catch {
    return undefined;
  }
}

export function writeSupplement(dir: string, catalog: string, content: unknown): Promise<void> {
  return writeDurably(pathOf(dir, catalog), gzipSync(serialize(content), { level: 0 }));
}

function pathOf(dir: string, catalog: string): string {
  return join(dir, `${catalog}.since`);
}
