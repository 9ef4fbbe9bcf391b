import * as z from "zod";
import { isObject } from "./collections.ts";
import { entryId, timestamp } from "./ids.ts";
import { LIMITS, overLimit } from "./limits.ts";
import { unixLines } from "./text.ts";
import { FORMAT } from "./version.ts";

/** Text as people type it: any line ends and outer blanks, within a limit. */
export function text(limit: number = LIMITS.fieldChars): z.ZodString {
  return z
    .string()
    .overwrite((value) => unixLines(value).trim())
    .refine((value) => value.length <= limit, {
      error: ({ input }) => overLimit(String(input).length, "characters", limit),
    });
}

export const requiredText = text().min(1, "must not be empty");

export const label = text(LIMITS.labelChars);

/** One of a few words, in any letter case. */
export function choice<const Word extends string>(...words: [Word, ...Word[]]): z.ZodType<Word> {
  return z.preprocess(
    (value) => (typeof value === "string" ? value.trim().toLowerCase() : value),
    z.enum(words),
  );
}

export const patternId = z
  .string()
  .trim()
  .toLowerCase()
  .regex(
    /^[a-z0-9][a-z0-9._-]{0,127}$/,
    "must be 1 to 128 letters a-z, digits, dots, dashes or underscores, such as stale-lockfile",
  );

export const skillName = z
  .string()
  .max(LIMITS.skillNameChars)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, "must be lower-case letters and digits, joined by single dashes");

/** What every file under knowledge/ starts with. */
export const envelope = { format: z.literal(FORMAT), id: entryId, at: timestamp, writer: label };

/** Callers, models above all, send null or "" for what they mean to leave out. */
export function withoutBlanks(value: unknown): unknown {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([, field]) => (field ?? "") !== ""));
}

/** Where unknown keys pass, one typed in another letter case would be ignored without a word. */
export function withKeysOf(schema: z.core.$ZodType | undefined, value: unknown): unknown {
  const object = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  if (!(object instanceof z.ZodObject) || !isObject(value)) return value;
  const spellings = new Map(Object.keys(object.shape).map((key) => [key.toLowerCase(), key]));
  return Object.fromEntries(
    Object.entries(value).map(([typed, field]) => {
      const key = spellings.get(typed.toLowerCase()) ?? typed;
      return [Object.hasOwn(value, key) ? typed : key, withKeysOf(object.shape[key], field)];
    }),
  );
}
