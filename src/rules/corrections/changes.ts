// What a correction changes, for a person to see before it is made.

import { disputesOf } from "../learn/disputes.ts";
import type { Pattern } from "../wiki/fold.ts";

/** All that a person would call the state of a pattern, each part as a list of texts. */
const ASPECTS = {
  title: ({ title }) => [title],
  kind: ({ kind }) => [kind],
  rootCause: ({ rootCause }) => [rootCause],
  general: ({ general }) => [general],
  alsoHolds: ({ accepted }) => accepted.map(({ general }) => general),
  disputes: (pattern) => disputesOf(pattern).map(({ other }) => other),
  when: ({ when }) => [when],
  errors: ({ errors }) => errors,
  files: ({ files }) => files,
  commands: ({ commands }) => commands,
  keywords: ({ keywords }) => keywords,
  expires: ({ expires }) => [expires],
  transfer: ({ transfer }) => [transfer],
  details: ({ details }) => details,
  aliases: ({ aliases }) => aliases,
} satisfies Record<string, (pattern: Pattern) => (string | undefined)[]>;

export type Aspect = keyof typeof ASPECTS;

export interface Change {
  patternId: string;
  field: Aspect;
  removed: string[];
  added: string[];
}

/** A pattern that is absent on one side has all its text removed, or added. */
export function changesBetween(patternId: string, before?: Pattern, after?: Pattern): Change[] {
  // Object.keys forgets the keys' type.
  const fields = Object.keys(ASPECTS) as Aspect[];
  return fields.flatMap((field) => {
    const was = textsOf(before, field);
    const is = textsOf(after, field);
    const removed = [...was].filter((text) => !is.has(text));
    const added = [...is].filter((text) => !was.has(text));
    return removed.length + added.length > 0 ? [{ patternId, field, removed, added }] : [];
  });
}

function textsOf(pattern: Pattern | undefined, field: Aspect): Set<string> {
  const texts = pattern ? ASPECTS[field](pattern) : [];
  return new Set(texts.filter((text) => text !== undefined));
}
