// What needs judgement, and how to give it.

import type { KnowledgeRecord } from "../../model/records.ts";
import { oneLine } from "../../model/text.ts";
import type { Tally } from "../../model/usage.ts";
import { isOftenHarmful } from "../../model/usage.ts";
import type { Pattern } from "../wiki/fold.ts";
import { day, flattened } from "../wiki/markdown.ts";
import { saysSomething } from "../wiki/substance.ts";
import type { Twins } from "./duplicates.ts";
import { hasExpired } from "./freshness.ts";
import { areSameMethod, rivalsOf } from "./methods.ts";

/** The most harmful first. */
export const CONCERNS = ["harmful", "skill", "disputed", "expired", "stale", "twins"] as const;

export interface Concern {
  patternId: string;
  kind: (typeof CONCERNS)[number];
  /** It starts with its kind. */
  reason: string;
  /** What can be done, in the words of `wikiskill_curate`. */
  next: string;
  /** For a dispute: the other fix, and its pattern if that is a twin. */
  rival?: { general?: string; patternId?: string };
  /** For twins: those to merge into this one. */
  from?: string[];
}

const QUOTED_CHARS = 400;

export function quoted(text: string | undefined): string {
  const line = flattened(text ?? "");
  return `"${line.length > QUOTED_CHARS ? `${line.slice(0, QUOTED_CHARS).replace(/\p{Cs}$/u, "")}…` : line}"`;
}

export function concernsAbout(
  pattern: Pattern,
  facts: { votes: Tally; isStale: boolean; day: string },
): Concern[] {
  const { id: patternId, general, methodAt, conflicts, expires } = pattern;
  const concerns: Concern[] = [];
  const add = (kind: Concern["kind"], detail: string, next: string, rival?: Concern["rival"]): void => {
    concerns.push({ patternId, kind, reason: `${kind}: ${detail}`, next, rival });
  };
  const [rival] = rivalsOf(pattern);
  const [conflict] = conflicts;

  if (isOftenHarmful(facts.votes))
    add(
      "harmful",
      `it is often voted harmful (${facts.votes.harmful} to ${facts.votes.helpful}), so agents are not told of it.`,
      "Revise, retract or clear it.",
    );
  if (rival)
    add(
      "disputed",
      `its fix (${day(methodAt)}) is ${quoted(general)}, and a later one (${day(rival.at)}) is ${quoted(rival.general)}.`,
      "Revise general, confirm that both hold, or confirm with keep: standing.",
      { general: rival.general },
    );
  else if (conflict)
    add(
      "disputed",
      `two revisions of ${conflict.field} crossed, and ${quoted(String(conflict.revise.text[conflict.field]))} lost.`,
      `Revise ${conflict.field}.`,
    );
  if (hasExpired(pattern, facts.day))
    add(
      "expired",
      `its last day was ${oneLine(expires ?? "")}, so agents are not told of it.`,
      "Retract it, or confirm that it still holds.",
    );
  if (facts.isStale)
    add(
      "stale",
      "the files that it is about have gone from this project.",
      "Revise files, retract it, or confirm that it still holds.",
    );
  return concerns;
}

export function concernsAboutTwins({ into: patternId, general, from, disputed }: Twins): Concern[] {
  const disputes = disputed.map(
    (twin): Concern => ({
      patternId,
      kind: "disputed",
      rival: twin,
      reason: `disputed: its fix is ${quoted(general)}, and its twin ${twin.patternId} says ${quoted(twin.general)}.`,
      next: "If they are one problem, merge them and then settle which fix holds. If not, separate them.",
    }),
  );
  const twins: Concern = {
    patternId,
    kind: "twins",
    from,
    reason: `twins: ${from.join(", ")} ${from.length > 1 ? "say" : "says"} much the same.`,
    next: `Merge them into ${patternId}, or separate them if they differ.`,
  };
  return from.length > 0 ? [...disputes, twins] : disputes;
}

/** For the writer of a lesson whose method is not the standing one. */
export function disputeNote(pattern: Pattern, added: KnowledgeRecord): string | undefined {
  if (added.type !== "lesson" || !pattern.general || !added.general || !saysSomething(added.general))
    return undefined;
  const holding = [pattern.general, ...pattern.accepted.map(({ general = "" }) => general)];
  if (holding.some((method) => areSameMethod(method, added.general ?? ""))) return undefined;

  const standing = `Its standing fix (${day(pattern.methodAt)}) differs from yours: ${quoted(pattern.general)}.`;
  const call = (fields: object): string =>
    JSON.stringify({ ...fields, patternId: pattern.id, reason: "why" });
  const replace = `If yours replaces it, revise it: call wikiskill_curate with ${call({ action: "revise", general: added.general.length > QUOTED_CHARS ? "your fix" : added.general })}.`;
  if (![...rivalsOf(pattern)].some(({ general }) => general === added.general))
    return `${standing} Yours was overruled before. ${replace}`;
  return `${standing} ${replace} If both hold, call it with ${call({ action: "confirm", keep: "both" })}. Until then, agents are told of the dispute.`;
}
