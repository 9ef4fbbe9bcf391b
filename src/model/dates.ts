import { fieldsOf } from "./collections.ts";
import { DAY_MS } from "./durations.ts";
import { invalidInput } from "./errors.ts";
import { dayOf } from "./ids.ts";
import { NEVER_EXPIRES } from "./records.ts";

const YEAR_FIRST = /^(\d{4})\s*[-/.年]?\s*(\d{1,2})\s*[-/.月]?\s*(\d{1,2})\s*日?(?:[T ]\s*(\d.*))?$/;
const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})$/;
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/** A date as people write it. It is read as UTC, so that every machine gets the same record. */
export function parseDate(value: unknown): string {
  const text =
    value instanceof Date
      ? value.toISOString()
      : String(value)
          .trim()
          .replace(/ ?(UTC|GMT)$/, "");
  const [year, month, day, time = "00:00"] = partsOf(text);
  const date = `${year}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
  const zoned = /z|[+-]\d/i.test(time) ? time : `${time}Z`;
  const parsed = new Date(`${date}T${zoned.replaceAll(" ", "").replace(/^\d:/, "0$&")}`);
  // Date takes 30 February for a day in March.
  if (Number.isNaN(parsed.getTime()) || new Date(date).getUTCDate() !== Number(day)) {
    throw invalidInput(`the date "${text}" cannot be read; write it as YYYY-MM-DD`);
  }
  return parsed.toISOString();
}

function partsOf(text: string): (string | undefined)[] {
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return yearFirst.slice(1);

  const [, first, second, year] = YEAR_LAST.exec(text) ?? [];
  if (Number(first) > 12 || (year && Number(first) === Number(second))) return [year, second, first];
  if (Number(second) > 12) return [year, first, second];
  if (year) {
    throw invalidInput(`the date "${text}" may be day or month first; write it as YYYY-MM-DD`);
  }

  const month = MONTHS.findIndex((name) => text.toLowerCase().includes(name)) + 1;
  return [/\b\d{4}\b/.exec(text)?.[0], String(month), /\b\d{1,2}(?!\d)/.exec(text)?.[0]];
}

/** A lesson's last day, from a date or from a span such as "30 days". */
export function parseExpiry(typed: string, now: number): string {
  if (/^(never|none|no)$/i.test(typed)) return NEVER_EXPIRES;
  const [, amount, unit = ""] =
    /^(?:in )?(\d{1,4}) ?(d|w|m|y)(?:ays?|eeks?|onths?|ears?)?$/i.exec(typed) ?? [];
  const days = { d: 1, w: 7, m: 30, y: 365 }[unit.toLowerCase()];
  return dayOf(days ? new Date(now + Number(amount) * days * DAY_MS).toISOString() : parseDate(typed));
}

export function withExpiry<Input extends object>(input: Input, now: number): Input {
  const { expires } = fieldsOf(input);
  return typeof expires === "string" ? { ...input, expires: parseExpiry(expires, now) } : input;
}
