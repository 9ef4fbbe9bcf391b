import { createHash } from "node:crypto";
import {
  closeSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  read,
  readSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { HOUR_MS } from "../../model/durations.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { move, namesIn, scratchName } from "../../system/disk.ts";
import type { Span } from "./drawers.ts";

// A cache file is its parts, a head that says where each lies, the head's position, and a checksum of all that.
// Each part is followed by a checksum of its own, for a reader that has no time to check the whole file.
// It never changes: a newer one gets a new name, since Windows cannot replace a file that is open.

const POSITION_BYTES = 6;
const CHECKSUM_BYTES = 20;
const CHUNK_BYTES = 4 * 1024 * 1024;
const ABANDONED_MS = HOUR_MS;

export interface CatalogFile<Head> {
  name: string;
  head: Head;
  read(span: Span): Buffer;
}

export class DamagedCatalog extends WikiSkillError {}

const readAt = promisify(read);
/** A caller may still be reading from a catalog that has been replaced. */
const descriptors = new FinalizationRegistry<number>(closeSync);

export async function newestCatalog(dir: string): Promise<string | undefined> {
  return (await namesIn(dir).catch(() => [])).findLast((name) => name.endsWith(".catalog"));
}

/** One that is missing or damaged is simply not used. In a hurry, damage shows only when its part is read. */
export async function openCatalog<Head>(
  dir: string,
  isHurried = false,
): Promise<CatalogFile<Head> | undefined> {
  const name = await newestCatalog(dir);
  if (!name) return undefined;
  try {
    const fd = openSync(join(dir, name), "r");
    const readSpan = ([start, length]: Span): Buffer => {
      const bytes = Buffer.allocUnsafe(length);
      return bytes.subarray(0, readSync(fd, bytes, 0, length, start));
    };
    const readChecked = ([start, length]: Span): Buffer => {
      const bytes = readSpan([start, length]);
      if (sha1Of(bytes).equals(readSpan([start + length, CHECKSUM_BYTES]))) return bytes;
      rmSync(join(dir, name), { force: true });
      throw new DamagedCatalog("store-unreadable", "The search index was damaged, and will be built again.");
    };
    const readPart = isHurried ? readChecked : readSpan;
    descriptors.register(readSpan, fd);
    const { size } = fstatSync(fd);
    const end = size - CHECKSUM_BYTES;
    if (!isHurried && !(await checksumOf(fd, end)).equals(readSpan([end, CHECKSUM_BYTES]))) return undefined;
    const start = readSpan([end - POSITION_BYTES, POSITION_BYTES]).readUIntBE(0, POSITION_BYTES);
    const head = deserialize(readPart([start, end - POSITION_BYTES - CHECKSUM_BYTES - start]));
    return { name, head, read: readPart };
  } catch {
    return undefined;
  }
}

export async function writeCatalog(
  dir: string,
  fill: (put: (bytes: Buffer) => Span) => unknown,
): Promise<void> {
  mkdirSync(dir, { recursive: true });
  const scratch = join(dir, scratchName());
  const fd = openSync(scratch, "wx", 0o600);
  const hash = createHash("sha1");
  let size = 0;
  const append = (bytes: Buffer): void => {
    writeFileSync(fd, bytes);
    hash.update(bytes);
    size += bytes.length;
  };
  const put = (bytes: Buffer): Span => {
    const start = size;
    append(bytes);
    append(sha1Of(bytes));
    return [start, bytes.length];
  };
  try {
    const position = Buffer.alloc(POSITION_BYTES);
    position.writeUIntBE(put(serialize(fill(put)))[0], 0, POSITION_BYTES);
    append(position);
    writeFileSync(fd, hash.digest());
    const name = `${Date.now()}-${process.pid}.catalog`;

    fsyncSync(fd);
    await move(scratch, join(dir, name));
    await discardCatalogs(dir, name);
  } finally {
    closeSync(fd);
    await rm(scratch, { force: true });
  }
}

export async function discardCatalogs(dir: string, except?: string): Promise<void> {
  for (const name of (await namesIn(dir)).filter((other) => other !== except)) {
    const path = join(dir, name);
    const isBeingWritten = async (): Promise<boolean> =>
      Date.now() - (await stat(path)).mtimeMs < ABANDONED_MS;
    if (!name.endsWith(".tmp") || !(await isBeingWritten().catch(() => true)))
      await rm(path, { force: true }).catch(() => {});
  }
}

async function checksumOf(fd: number, end: number): Promise<Buffer> {
  const hash = createHash("sha1");
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let start = 0; start < end; start += CHUNK_BYTES) {
    const { bytesRead } = await readAt(fd, chunk, 0, Math.min(CHUNK_BYTES, end - start), start);
    hash.update(chunk.subarray(0, bytesRead));
  }
  return hash.digest();
}

function sha1Of(bytes: Buffer): Buffer {
  return createHash("sha1").update(bytes).digest();
}
