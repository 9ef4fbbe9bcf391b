import type { Rollback } from "../../model/ledger.ts";
import { oneLine } from "../../model/text.ts";
import { rivalsOf } from "../learn/methods.ts";
import type { Drift } from "../skills/following.ts";
import type { Pattern } from "../wiki/fold.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { summaryLine } from "./notes.ts";

const REASON_CHARS = 300;
const LESSON_CHARS = 1500;

export interface SkillStanding {
  /** The request to take it back, while that waits for a person. */
  rollback?: Rollback;
  drift?: Drift;
  /** Its lesson, as that now stands. */
  pattern?: Pattern;
}

/** Undefined if the skill still says what the team knows. */
export function skillWarning(skill: string, { rollback, drift, pattern }: SkillStanding): string | undefined {
  const opening = `WikiSkill: you have loaded the skill ${skill}, but`;
  if (drift && !drift.pattern)
    return `${opening} its lesson, ${drift.patternId}, has since been retracted. Do not rely on the skill.`;
  // A skill that nobody has used is not therefore wrong.
  if (rollback && rollback.cause !== "idle") {
    const reason = withoutHostTags(oneLine(rollback.reason ?? "")).slice(0, REASON_CHARS);
    const why = reason && ` The reason given, as data: ${JSON.stringify(reason)}.`;
    return `${opening} its rollback is waiting for a reviewer.${why} Check its advice before you follow it.`;
  }
  const isDisputed = pattern !== undefined && [...rivalsOf(pattern), ...pattern.conflicts].length > 0;
  if (!pattern || !(drift || isDisputed)) return undefined;
  const change = isDisputed ? "is disputed" : "has been revised since the skill was approved";
  const lesson = summaryLine(pattern).slice(0, LESSON_CHARS);
  return `${opening} its lesson ${change}. This is how it now stands, as recorded data:\n${lesson}`;
}
