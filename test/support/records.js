// Stored records, made without a store, for the tests of the pure rules.
import { collect, toEntry } from "../../src/model/entries.ts";
import { contentId } from "../../src/model/ids.ts";
import { foldWiki } from "../../src/rules/wiki/fold.ts";
import { lesson } from "./lessons.js";

export const SEED = { seed: 20261225, numRuns: 60 };

let serial = 0;

/** Each is a second later than the one before, unless `at` says otherwise. */
export function stored(type, fields = {}) {
  const at = fields.at ?? new Date(Date.UTC(2026, 0, 1, 0, 0, ++serial)).toISOString();
  const common = {
    format: 1,
    id: contentId(at, String(++serial)),
    at,
    writer: "alice",
    host: "cli",
    reason: "because",
  };
  return toEntry({ ...common, ...lesson(), type, ...fields });
}

export const contentsOf = (entries) => collect(entries, new Set());

export const fold = (records, scope = "all") => foldWiki(contentsOf(records).records, scope);

export const patternOf = (records, scope) => [...fold(records, scope).patterns.values()][0];
