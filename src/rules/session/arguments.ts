// Takes a tool's arguments as clients and models send them, wherever the meaning is plain.
import { isObject } from "../../model/collections.ts";
import { invalidInput } from "../../model/errors.ts";
import { jsonOrNothing } from "../../model/text.ts";

/** Clients add these for their own use. */
const CLIENTS_OWN = /^(_.*|wait_for_previous|session_?id|explanation|tool_?(action|summary)|task_progress)$/i;
/** A patch may put blanks, or nothing, in place of its old text. */
const VERBATIM = ["old", "new"];
/** A model that fills in every argument gives 0 for a count that it does not mean to set. */
const COUNTS = /^(limit|min[A-Z]\w+|expectedCount)$/;

/** `types` has each known key's JSON type. Any other key is passed on, for its operation to refuse. */
export function plainArguments(given: unknown, types: ReadonlyMap<string, unknown>): Record<string, unknown> {
  const object = typeof given === "string" ? jsonOrNothing(given) : (given ?? {});
  if (!isObject(object)) throw invalidInput("The arguments must be an object.");
  const spellings = new Map([...types.keys()].map((key) => [squeezed(key), key]));

  const plain = new Map<string, unknown>();
  for (const [typed, sent] of Object.entries(object)) {
    const key = spellings.get(squeezed(typed)) ?? typed;
    const value = asType(sent, types.get(key));
    if ((!types.has(key) && CLIENTS_OWN.test(key)) || isUnmeant(key, value)) continue;
    if (plain.has(key) && JSON.stringify(plain.get(key)) !== JSON.stringify(value))
      throw invalidInput(`${key} is given twice, with different values.`);
    const isBatch = key === "operations" && Array.isArray(value);
    plain.set(key, isBatch ? value.map((operation) => plainArguments(operation, types)) : value);
  }
  return Object.fromEntries(plain);
}

/** The same for `dryRun`, `dry_run` and `Dry-Run`. */
export function squeezed(key: string): string {
  return key.replace(/(?<=.)[-_]/g, "").toLowerCase();
}

function isUnmeant(key: string, value: unknown): boolean {
  if (value === null || value === undefined) return true;
  if (typeof value === "string") return value.trim() === "" && !VERBATIM.includes(key);
  if (typeof value === "object") return Object.keys(value).length === 0;
  return value === 0 && COUNTS.test(key);
}

function asType(value: unknown, type: unknown): unknown {
  if (type === "string" && typeof value === "number") return String(value);
  if (type === "array" && Array.isArray(value)) return value.filter((item) => !isUnmeant("", item));
  if (typeof value !== "string" || value.trim() === "") return value;

  if (type === "boolean" && /^(true|false)$/i.test(value.trim()))
    return value.trim().toLowerCase() === "true";
  if (type === "integer" && /^\d+$/.test(value.trim())) return Number(value);
  if (type !== "array") return value;
  const list = jsonOrNothing(value);
  return Array.isArray(list) ? list : [value];
}
