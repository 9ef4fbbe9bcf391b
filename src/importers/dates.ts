import { invalidInput } from "../model/errors.ts";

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
