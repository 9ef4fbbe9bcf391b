// What is kept of a session's events for the reviewer. A text is redacted before it is shortened, so that no cut splits a secret.

import type { Matter, Moment } from "../../model/reflection.ts";
import type { Symptom } from "../../model/session.ts";
import type { ToolCall } from "../../model/session-events.ts";
import type { Fix } from "./open-failures.ts";
import { isWorthALesson } from "./open-failures.ts";

/** Far more than is kept, so that no secret in what is kept has lost its name. */
const REDACTED_CHARS = 16_000;
/** One long output must not push the rest of a task out of the reviewer's sight. */
const KEPT_CHARS = 2400;

export type Redact = (text: string) => Promise<string>;

/** Not yet redacted, so it must stay in memory. */
export function momentOfCall(
  agent: string,
  { tool, command, files = [], change, outcome, output, isEdit }: ToolCall,
  met: readonly Symptom[],
  fixes: readonly Fix[],
): Moment {
  const text = command ?? [[tool, ...files].join(" "), change].filter(Boolean).join("\n");
  const raised = fixes.filter(isWorthALesson).map(
    ({ failure }): Matter => ({
      kind: "failure",
      key: failure.key,
      text: failure.line,
      otherSessions: failure.earlierSessions,
    }),
  );
  return {
    kind: "call",
    agent,
    text: bothEnds(text, REDACTED_CHARS),
    result: around(output, met[0]?.line ?? "", REDACTED_CHARS),
    hasFailed: outcome === "failed" || met.length > 0,
    isEdit,
    met: met.map(({ key }) => key),
    raised,
  };
}

/** As it may be saved. `line` is what its result must still show. */
export async function keptMoment(moment: Moment, redact: Redact, line = ""): Promise<Moment> {
  return {
    ...moment,
    text: bothEnds(await redact(bothEnds(moment.text, REDACTED_CHARS)), KEPT_CHARS),
    result: moment.result && around(await redact(moment.result), line, KEPT_CHARS),
  };
}

/** At most `limit` characters. If `line` stands in the part that would be left out, the text is kept from just before it. */
export function around(text: string, line: string, limit: number): string {
  const short = bothEnds(text, limit);
  const at = line === "" || short.includes(line) ? -1 : text.indexOf(line);
  if (at < 0) return short;
  const start = text.lastIndexOf("\n", Math.max(0, at - limit / 10)) + 1;
  return bothEnds(`[… part left out …]\n${text.slice(start)}`, limit);
}

/** At most `limit` characters, saying where some were left out. */
export function bothEnds(text: string, limit: number): string {
  const gap = "\n[… part left out …]\n";
  if (text.length <= limit) return text;
  const head = Math.floor((limit - gap.length) / 3);
  return text.slice(0, head) + gap + text.slice(head + gap.length - limit);
}
