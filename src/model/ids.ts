import { createHash, randomBytes } from "node:crypto";
import * as z from "zod";
import { DAY_MS } from "./durations.ts";
import { compareText } from "./text.ts";

/** An id starts with its date, so an entry's path follows from its id alone. */
export const entryId = z.string().regex(/^\d{8}-[0-9a-f]{20}$/, "is not a record id");

export const objectId = z.string().regex(/^[0-9a-f]{40}$/, "is not a git object id");

/** Stored in one spelling, so that times order as text. */
export const timestamp = z.iso.datetime({ offset: true }).transform((at) => new Date(at).toISOString());

/** The time of an imported lesson whose source gives none. */
export const UNDATED = "1970-01-01T00:00:00.000Z";

export interface Stamp {
  id: string;
  at: string;
}

export function digest(content: string | Uint8Array, length: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}

export function dayOf(at: string): string {
  return at.slice(0, 10);
}

/** The same content gets the same id on every machine. */
export function contentId(at: string, content: string): string {
  return `${dayOf(at).replaceAll("-", "")}-${digest(content, 20)}`;
}

/** Makes unique ids that keep their order even within one millisecond. */
export function createStamper(clock: () => number): () => Stamp {
  let previous = 0;
  let sequence = 0;
  return () => {
    const now = clock();
    sequence = now === previous ? sequence + 1 : 0;
    previous = now;
    const at = new Date(now).toISOString();
    const order = ((now % DAY_MS) * 0x1000 + sequence).toString(16).padStart(10, "0");
    return { id: `${dayOf(at).replaceAll("-", "")}-${order}${randomBytes(5).toString("hex")}`, at };
  };
}

/** `at`, unless a clock that disagrees would put it before one of the things that it follows. */
export function after(at: string, earlier: readonly (Stamp | undefined)[]): string {
  const floor = earlier.reduce((latest, stamp) => Math.max(latest, stamp ? Date.parse(stamp.at) + 1 : 0), 0);
  return new Date(Math.max(Date.parse(at), floor)).toISOString();
}

export function byTime(a: Stamp, b: Stamp): number {
  return compareText(a.at, b.at) || compareText(a.id, b.id);
}

/** A pattern id for a name in any language. */
export function slugOf(name: string, title = name): string {
  const slug = name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .slice(0, 100)
    .replace(/^-|-$/g, "");
  // Dropping a name's Chinese characters could make two lessons one.
  return slug && !/[^\p{ASCII}]/u.test(name) ? slug : `${slug || "lesson"}-${digest(title, 8)}`;
}

/** The date with which many notes' file names begin. */
export const FILE_DATE = /^\d{4}-\d\d-\d\d/;
