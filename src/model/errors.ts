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

/** Parses `value`, or throws one error that names every faulty field. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject?: string,
): z.output<Schema> {
  const result = schema.safeParse(value, {
    // Compiling a parser for a schema costs more than a few uses of it save.
    jitless: true,
    error: (issue) => (issue.input === undefined ? "is required" : undefined),
  });
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `${path.join(".")}: ${message}` : message,
  );
  throw invalidInput(`${subject ? `${subject}: ` : ""}${faults.join("; ")}`);
}
