import { figure } from "./text.ts";

const MIB = 1024 * 1024;

/** Past any of these the input is refused with its measured size. Nothing is cut silently. */
export const LIMITS = {
  fieldChars: 8_000,
  detailsChars: 100_000,
  labelChars: 200,
  /** A lesson's files, its commands or its keywords. */
  listItems: 50,
  /** One file under knowledge/. The largest honest one is a draft. */
  entryBytes: 8 * MIB,
  /** A JSON Lines file, or standard input. */
  inputBytes: 256 * MIB,
  /** A Markdown lesson, a policy or a settings file. */
  documentBytes: MIB,
  skillNameChars: 64,
  skillDescriptionChars: 1024,
  /** DSH cuts a description here. */
  shortDescriptionChars: 500,
  skillFileChars: 100_000,
  skillWarningBytes: 24_000,
  supportFileBytes: MIB,
  skillBytes: 4 * MIB,
  skillFiles: 200,
  pageBytes: 480_000,
  pullBodyChars: 60_000,
} as const;

export function overLimit(amount: number, unit: "bytes" | "characters" | "files", limit: number): string {
  return `has ${figure(amount)} ${unit}; the limit is ${figure(limit)}`;
}
