// The errors that a pattern is recognised by.

import { groupBy } from "../../../model/collections.ts";
import type { Pattern } from "../../wiki/fold.ts";
import { anchorsOf } from "./anchors.ts";
import type { LessonText, Reach } from "./reach.ts";
import { boundToNames, namesRuleOf, reachOf } from "./reach.ts";
import type { KnownLine, Signature } from "./signature.ts";
import { keyOf, signatureOf } from "./signature.ts";

/** A pattern is known by its first error and its latest others, each with another message. */
const ERRORS_PER_PATTERN = 48;

export type ErrorsOfPattern = LessonText & Pick<Pattern, "errors">;

export interface KnownError extends Signature, Reach {
  anchors: Map<KnownLine, number[]>;
}

export function knownError(signature: Signature, reach: Reach): KnownError {
  const anchors = new Map(signature.lines.map((line) => [line, anchorsOf(line, reach.subjects)]));
  return { ...signature, ...reach, anchors };
}

export function knownErrorsOf(pattern: ErrorsOfPattern): { signature: Signature; reach: Reach }[] {
  const unlike = new Map<string, { signature: Signature; reach: Reach }>();
  const particular = new Set<string>();
  for (const signature of signaturesOf(pattern)) {
    const message = keyOf(signature);
    const own = reachOf(signature, pattern);
    // That a lesson about one name has held for a second does not make it a lesson about every name.
    const wouldWiden = particular.has(message) || (signature.isCommon && particular.size > 0);
    const reach = wouldWiden && own.subjects.length === 0 ? boundToNames(signature) : own;
    const names = signature.statement.flatMap((line) => line.names).join("\n");
    if (reach.subjects.some((subject) => names.toLowerCase().includes(subject))) particular.add(message);

    const key = [message, ...reach.subjects].join("\n");
    if (!unlike.has(key)) unlike.set(key, { signature, reach });
    if (unlike.size === ERRORS_PER_PATTERN) break;
  }
  return [...unlike.values()];
}

function* signaturesOf(pattern: ErrorsOfPattern): Generator<Signature> {
  const { errors } = pattern;
  const firstAndLatest = [...errors.slice(0, 1), ...errors.slice(1).reverse()];
  const withoutPlaces = (error: string): string => error.replace(/\d{4,}|(?<=[:(,.])\d+/g, "");
  for (const [error] of groupBy(firstAndLatest, withoutPlaces).values()) {
    const signature = signatureOf(error);
    yield signature;
    // A linter's whole report may have been pasted. Each finding that the lesson is about can recur alone.
    if (signature.statement.length > 1)
      for (const line of signature.statement) if (namesRuleOf(line, pattern)) yield signatureOf(line.text);
  }
}
