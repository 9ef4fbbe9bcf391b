import { readFileSync, statSync } from "node:fs";
import { LIMITS } from "../model/limits.ts";

/** The text of a file no larger than a note. Undefined for anything else, and for what cannot be read. */
export function smallText(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.documentBytes ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
