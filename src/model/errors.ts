import type * as z from "zod";

/** Stable codes, by who has to act: the caller, this machine's user, or the repository's owner. */
export type ErrorCode =
  | "invalid-input"
  | "too-large"
  | "not-found"
  | "refused"
  | "outdated"
  | "not-joined"
  | "git-missing"
  | "git-failed"
  | "store-unreadable"
  | "busy"
  | "needs-upgrade"
  | "remote-unreachable"
  | "push-refused"
  | "no-token"
  | "github-failed"
  | "not-known-yet"
  | "run-failed"
  | "invalid-policy";

/** An expected failure. Its message names the cause and the way out, and is safe to show. */
export class WikiSkillError extends Error {
  override readonly name = "WikiSkillError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function invalidInput(message: string, options?: ErrorOptions): WikiSkillError {
  return new WikiSkillError("invalid-input", message, options);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of one of our errors or of a system error. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
};
const UNITS: Record<string, string> = { string: " characters long", array: " items long" };

/** zod words its faults for programmers. One that has no words here keeps zod's. */
function inPlainWords(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "is required";
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.filter((value) => value !== "").join(", ")}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${UNITS[issue.origin] ?? ""}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}${UNITS[issue.origin] ?? ""}`;
    default:
      return undefined;
  }
}

/** Parses `value`, or throws one error that names every faulty field. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject?: string,
): z.output<Schema> {
  const result = schema.safeParse(value, {
    // Compiling a parser for a schema costs more than a few uses of it save.
    jitless: true,
    error: inPlainWords,
  });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw invalidInput(`${subject ? `${subject}: ` : ""}${faults.join("; ")}`);
}
