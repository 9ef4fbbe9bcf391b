// What needs judgement, and how to give it.

import type { KnowledgeRecord } from "../../model/records.ts";
import { count, oneLine } from "../../model/text.ts";
import type { Tally } from "../../model/usage.ts";
import { isOftenHarmful } from "../../model/usage.ts";
import type { Pattern } from "../wiki/fold.ts";
import { ruleBehind } from "../wiki/imported-rules.ts";
import { day, flattened } from "../wiki/markdown.ts";
import { saysSomething } from "../wiki/substance.ts";
import { type Dispute, disputesOf } from "./disputes.ts";
import type { Twins } from "./duplicates.ts";
import { hasExpired } from "./freshness.ts";
import { areSameMethod, rivalsOf } from "./methods.ts";

/** The most harmful first. */
export const CONCERNS = ["harmful", "skill", "disputed", "unhelpful", "expired", "stale", "twins"] as const;

export interface Concern {
  patternId: string;
  kind: (typeof CONCERNS)[number];
  /** It starts with its kind. */
  reason: string;
  /** What can be done, in the words of `wikiskill_curate`. */
  next: string;
  /** For a dispute: the other fix, and its pattern if that is a twin. */
  rival?: { general?: string; patternId?: string };
  /** For a dispute within one pattern: both texts, and how many further disputes wait behind this one. */
  dispute?: Omit<Dispute, "conflict"> & { isCrossing: boolean; waiting: number };
  /** For twins: those to merge into this one. */
  from?: string[];
}

export function byHarm(a: Pick<Concern, "kind">, b: typeof a): number {
  return CONCERNS.indexOf(a.kind) - CONCERNS.indexOf(b.kind);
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
  const { id: patternId, expires } = pattern;
  const concerns: Concern[] = [];
  const add = (kind: Concern["kind"], detail: string, next: string): void => {
    concerns.push({ patternId, kind, reason: `${kind}: ${detail}`, next });
  };

  if (isOftenHarmful(facts.votes))
    add(
      "harmful",
      `it is often voted harmful (${facts.votes.harmful} to ${facts.votes.helpful}), so agents are not told of it.`,
      "Revise, retract or clear it.",
    );
  concerns.push(...concernsAboutDisputes(pattern));
  if (hasExpired(pattern, facts.day))
    add(
      "expired",
      `its last day was ${oneLine(expires ?? "")}, so agents are not told of it.`,
      "Retract it, or confirm that it still holds, with about: expired.",
    );
  const rule = ruleBehind(pattern);
  if (facts.isStale && rule)
    add(
      "stale",
      `${oneLine(rule.source ?? "")} no longer has this rule, or its files have gone, so it is left out of briefings.`,
      "Retract it, import again if it was reworded or moved, or confirm that it still holds, with about: stale.",
    );
  else if (facts.isStale)
    add(
      "stale",
      "the files that it is about have gone from this project.",
      "Revise files, retract it, or confirm that it still holds, with about: stale.",
    );
  return concerns;
}

/** One dispute at a time. The next comes once this one is settled. */
function concernsAboutDisputes(pattern: Pattern): Concern[] {
  const [first, ...waiting] = disputesOf(pattern);
  if (!first) return [];
  const { conflict, ...dispute } = first;
  const { name, field, standing, other, at } = dispute;
  const detail = conflict
    ? `two revisions of ${field} crossed. ${quoted(standing)} stands, and ${quoted(other)} lost.`
    : `its fix (${day(pattern.methodAt)}) is ${quoted(standing)}, and a later one (${day(at)}) is ${quoted(other)}.`;
  const behind =
    waiting.length > 0
      ? ` ${count(waiting.length, "further dispute waits", "further disputes wait")} behind this one.`
      : "";
  return [
    {
      patternId: pattern.id,
      kind: "disputed",
      reason: `disputed: ${detail}${behind}`,
      next: `Confirm with rival: ${name} and keep: ${conflict ? "standing or other" : "standing, other or both"}, or revise ${field}.`,
      rival: conflict ? undefined : { general: other },
      dispute: { ...dispute, isCrossing: conflict !== undefined, waiting: waiting.length },
    },
  ];
}

export function concernsAboutTwins({ into: patternId, general, from, disputed }: Twins): Concern[] {
  const disputes = disputed.map(
    (twin): Concern => ({
      patternId,
      kind: "disputed",
      rival: twin,
      reason: `disputed: its fix is ${quoted(general)}, and its twin ${twin.patternId} says ${quoted(twin.general)}.`,
      next: "If they are one problem, merge them into the one whose fix holds, or with keep: both. If not, separate them.",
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
  const own = [...rivalsOf(pattern)].find(({ general }) => general === added.general);
  if (!own) return `${standing} Yours was overruled before. ${replace}`;
  return `${standing} ${replace} If both hold, call it with ${call({ action: "confirm", keep: "both", rival: own.id })}. Until then, agents are told of the dispute.`;
}
