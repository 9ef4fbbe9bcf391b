import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { requiredText } from "../../model/fields.ts";
import { digest } from "../../model/ids.ts";
import { type Evaluation, type LedgerEntry, ofType } from "../../model/ledger.ts";
import type { Rules } from "../../model/policy.ts";
import { compareText, count, formatJson } from "../../model/text.ts";
import type { Pattern } from "../wiki/fold.ts";
import { type SkillFile, textFile, versionOf } from "./files.ts";
import { compare, mean, rounded } from "./statistics.ts";

export const CASE_FILE = "case.json";
export const FEWEST_RUNS = 3;
export const UNWRITTEN_TASK = "Replace this with a task in which an agent would run into:";

export const caseFile = z.object({
  task: requiredText,
  /** A shell command. It runs in the case's check/ folder, and prints the score on its last line. */
  check: requiredText,
  timeoutSeconds: z.int().min(1).max(7200).default(600),
});

export interface Trial {
  case: string;
  withCandidate: boolean;
  score: number;
  /** Undefined where the agent does not say which skills it loads. */
  loaded?: boolean;
}

/** All that a verdict rests on. It is void as soon as any of it differs. */
export function basisOf(files: readonly SkillFile[], { rubric, cases, policy }: Rules): Evaluation["basis"] {
  return {
    skill: versionOf(files),
    rubric: digest(rubric, 12),
    cases: digest(JSON.stringify(Object.entries(cases).sort(([a], [b]) => compareText(a, b))), 12),
    model: policy.evaluationModel,
  };
}

export function verdictFor(
  ledger: readonly LedgerEntry[],
  skill: string,
  files: readonly SkillFile[],
  rules: Rules,
): Evaluation | undefined {
  const verdicts = ofType(ledger, "verdict").filter((verdict) => verdict.skill === skill);
  const basis = verdicts.length > 0 ? Object.entries(basisOf(files, rules)) : [];
  return verdicts.findLast((verdict) =>
    basis.every(([key, value]) => fieldsOf(verdict.basis)[key] === value),
  );
}

/** Only a strictly higher score is accepted. Every case has had the same number of runs on each side. */
export function judge(trials: readonly Trial[]): Evaluation["result"] {
  const scores = (withCandidate: boolean, name?: string): number[] =>
    trials
      .filter((trial) => trial.withCandidate === withCandidate && trial.case === (name ?? trial.case))
      .map(({ score }) => score);
  const means = (name?: string): { baseline: number; candidate: number } => ({
    baseline: rounded(mean(scores(false, name))),
    candidate: rounded(mean(scores(true, name))),
  });
  const { difference, interval } = compare(scores(false), scores(true));
  const watched = trials.filter((trial) => trial.withCandidate && trial.loaded !== undefined);
  return {
    decision: decisionFor(difference),
    ...means(),
    interval,
    runs: scores(true).length,
    loaded: watched.length > 0 ? watched.filter(({ loaded }) => loaded).length : undefined,
    cases: [...new Set(trials.map((trial) => trial.case))].map((name) => ({ name, ...means(name) })),
  };
}

function decisionFor(difference: number): Evaluation["result"]["decision"] {
  if (difference > 0) return "accepted";
  return difference < 0 ? "rejected" : "deferred";
}

export function scoreIn(output: string): number | undefined {
  const line = output.trim().split("\n").at(-1)?.trim() ?? "";
  return /^\d*\.?\d+(e-\d+)?$/.test(line) && Number(line) <= 1 ? Number(line) : undefined;
}

export function describeResult({
  decision,
  baseline,
  candidate,
  interval,
  runs,
  loaded,
}: Evaluation["result"]): string {
  const signed = (value: number): string => `${value > 0 ? "+" : ""}${value.toFixed(2)}`;
  const use = describeLoads(loaded);
  return (
    `${decision}: ${candidate.toFixed(2)} with the skill and ${baseline.toFixed(2)} without ` +
    `(95% interval of the difference ${interval.map(signed).join(" to ")}), over ${count(runs, "run")} each; ${use}`
  );
}

function describeLoads(loaded: number | undefined): string {
  if (loaded === undefined) return "it is not known whether it was loaded";
  return loaded === 0 ? "it was never loaded" : `it was loaded in ${loaded}`;
}

/** A case to fill in. Its check fails until it has been written, so it can never pass for a real one. */
export function scaffoldCase({ title, errors }: Pattern): SkillFile[] {
  const task = `${UNWRITTEN_TASK} ${title}`;
  return [
    textFile(CASE_FILE, formatJson({ task, check: "node check.mjs", timeoutSeconds: 600 })),
    textFile(
      "files/README.md",
      `Replace this with the files that the agent starts with.\n${errors[0] ? `\nThey should lead to:\n\n${errors[0]}\n` : ""}`,
    ),
    textFile(
      "check/check.mjs",
      `// Runs once the agent has finished. Look at its work, and print a score from 0 to 1 as the last line.
const workspace = process.env.WIKISKILL_WORKSPACE;
throw new Error(\`Write the check of \${workspace}.\`);
`,
    ),
  ];
}
