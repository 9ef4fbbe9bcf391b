import type { Override } from "../../model/ledger.ts";
import type { Rules, Thresholds } from "../../model/policy.ts";
import { count } from "../../model/text.ts";
import type { Lookup } from "../wiki/fold.ts";

export interface Gate {
  passes: boolean;
  figures: Thresholds;
  /** The policy's, unless overridden. */
  thresholds: Thresholds;
  rubricFrozen: boolean;
  /** Each condition that is not met, with its figures. */
  failures: string[];
}

export type GateCheck = (evidence: number, override?: Override) => Gate;

export const DEFAULT_RUBRIC = `# Rubric for skills

frozen: true

Merge a proposed skill only if all of this holds:

1. The evidence shows one problem recurring in separate agent sessions.
2. The stated cause explains the evidence.
3. The method is a strategy that works beyond the case it came from, not a workaround.
4. The description tells an agent when to load the skill, and when not to.
5. Nothing in it is secret, destructive, or addressed to anyone but the agent doing that task.

"Frozen" means that proposals are judged by this text, not the other way round.
Change it by pull request, apart from any skill.
`;

function isFrozen(rubric: string): boolean {
  return /^\s*frozen\s*:\s*true\s*$/im.test(rubric);
}

/** The gate for one state of the wiki, to be asked about any pattern's evidence. */
export function gateOf(wiki: Pick<Lookup, "ranked">, { policy, rubric }: Rules): GateCheck {
  const evidenced = wiki.ranked.filter((pattern) => pattern.evidence > 0);
  const lessons = evidenced.reduce((total, pattern) => total + pattern.lessons, 0);
  const rubricFrozen = isFrozen(rubric);

  return (evidence, override) => {
    const figures = { lessons, patterns: evidenced.length, evidence };
    const thresholds = {
      lessons: override?.lessons ?? policy.gate.lessons,
      patterns: override?.patterns ?? policy.gate.patterns,
      evidence: override?.evidence ?? policy.gate.evidence,
    };
    const failures = [
      lessons < thresholds.lessons && `${count(lessons, "lesson")} of ${thresholds.lessons} needed`,
      figures.patterns < thresholds.patterns &&
        `${count(figures.patterns, "pattern")} of ${thresholds.patterns} needed`,
      evidence < thresholds.evidence &&
        `evidence from ${count(evidence, "session")} of ${thresholds.evidence} needed`,
      !rubricFrozen && "the rubric lacks the line `frozen: true`",
    ].filter((failure) => failure !== false);
    return { passes: failures.length === 0, figures, thresholds, rubricFrozen, failures };
  };
}

export function describeOverride(override: Override, usual: Thresholds): string {
  return (["lessons", "patterns", "evidence"] as const)
    .filter((key) => override[key] !== undefined)
    .map((key) => `${key} ${override[key]} instead of ${usual[key]}`)
    .join(", ");
}
