import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFolder } from "../../git/tree-commits.ts";
import { invalidInput, messageOf, WikiSkillError } from "../../model/errors.ts";
import { PATHS } from "../../model/layout.ts";
import type { Evaluation } from "../../model/ledger.ts";
import { count } from "../../model/text.ts";
import { markForRatification } from "../../rules/skills/compose.ts";
import {
  basisOf,
  describeResult,
  FEWEST_RUNS,
  judge,
  scoreIn,
  type Trial,
} from "../../rules/skills/evaluation.ts";
import type { SkillFile } from "../../rules/skills/files.ts";
import { asStored } from "../../rules/skills/files.ts";
import { pullName } from "../../rules/skills/history.ts";
import { readSkillTree } from "../../store/skills/skill-folders.ts";
import { runTrial } from "../../system/trial.ts";
import type { Machine, Needs } from "../machine/machine.ts";
import { originInStore } from "../machine/sharing.ts";
import { editedProposalOf } from "../proposals/open-proposals.ts";
import { latestOf } from "../skills/drafts.ts";
import { envelopeFor } from "../skills/envelope.ts";
import { listSkills } from "../skills/skill-list.ts";
import { approvedCases, type Case } from "./cases.ts";

export interface EvaluateOptions {
  runs?: number;
  /** In place of the policy's. Such a verdict does not count for a pull request. */
  model?: string;
  /** Told how many runs there will be, before the first starts. */
  announce?: (plan: string) => void;
}

export type Evaluated = Evaluation["result"] & {
  ok: true;
  skill: string;
  id: string;
  model: string;
  note: string;
  warnings: string[];
};

/** Evaluates a skill, and writes the verdict into the ledger. */
export async function evaluate(
  machine: Machine,
  name: string,
  options: EvaluateOptions = {},
): Promise<Evaluated> {
  const { verdict, isLocal } = await runEvaluation(machine, name, options);
  await machine.sharing.write(originInStore(isLocal), [verdict]);
  const { skill, id, basis, result } = verdict;
  const { evaluationModel } = (await machine.knowledge.rules()).policy;
  const warnings =
    basis.model === evaluationModel
      ? []
      : [`The policy's model is ${evaluationModel}, so no pull request will count this verdict.`];
  return {
    ok: true,
    skill,
    id,
    model: basis.model,
    ...result,
    note: `${skill} is ${describeResult(result)}.`,
    warnings,
  };
}

/** Runs each approved case with the published skills, then with the candidate as well, in turns. */
export async function runEvaluation(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state" | "progress">,
  name: string,
  { runs = FEWEST_RUNS, model, announce }: EvaluateOptions,
): Promise<{ verdict: Evaluation; isLocal: boolean }> {
  if (runs < FEWEST_RUNS) throw invalidInput(`A case needs at least ${FEWEST_RUNS} runs on each side.`);
  const rules = await machine.knowledge.rules();
  const cases = await approvedCases(machine);
  if (cases.length === 0) {
    throw new WikiSkillError(
      "not-found",
      `No case in ${PATHS.cases}/ has been approved by a reviewer. Start one with \`wikiskill evaluate --new-case PATTERN\`.`,
    );
  }
  const { skill, files, isLocal, sides, editedIn } = await contestOf(machine, name);
  const basis = { ...basisOf(files, rules), ...(model && { model }) };
  const total = cases.length * runs * 2;
  announce?.(
    `${count(total, "agent run")} on ${basis.model}: ${count(cases.length, "case")}, ${runs} times each without ${skill} and with it${editedIn ? `, as edited in ${editedIn}` : ""}.`,
  );

  const trials: Trial[] = [];
  for (let round = 0; round < runs; round++) {
    for (const each of cases) {
      // Whichever goes second may profit from a warm cache, so they take turns at it.
      for (const withCandidate of round % 2 === 0 ? [false, true] : [true, false]) {
        const label = `Run ${trials.length + 1} of ${total} (${each.name}, ${withCandidate ? "with" : "without"} the skill)`;
        machine.progress(label);
        const skills = withCandidate ? sides.candidate : sides.baseline;
        const { score, loaded } = await tryCase(machine, each, skills, basis.model).catch(
          (error: unknown) => {
            throw new WikiSkillError(
              "run-failed",
              `${label} could not take place, so there is no verdict. ${messageOf(error)}`,
            );
          },
        );
        trials.push({ case: each.name, withCandidate, score, loaded: loaded?.includes(skill) });
      }
    }
  }
  const envelope = await envelopeFor(machine, skill);
  const tree = await writeFolder(machine.repo, asStored(files));
  return {
    isLocal,
    verdict: { ...envelope, type: "verdict", skill, tree, basis, result: judge(trials) },
  };
}

type Skills = Map<string, readonly SkillFile[]>;

interface Contest {
  skill: string;
  /** The version of the skill that is being tried. */
  files: SkillFile[];
  /** The pull request in which a person has edited it. */
  editedIn?: string;
  isLocal: boolean;
  sides: Record<"baseline" | "candidate", Skills>;
}

async function contestOf(
  machine: Needs<"options" | "settings" | "identity" | "knowledge" | "repo" | "state">,
  name: string,
): Promise<Contest> {
  const { name: skill, draft, base = "", isLocal, files: latest } = await latestOf(machine, name);
  const baseline: Skills = new Map();
  for (const { name: other, state, version } of await listSkills(machine)) {
    if (version && ["installed", "disabled"].includes(state))
      baseline.set(other, (await readSkillTree(machine.repo, other, version.tree)).files);
  }
  // With no draft, a published skill is tried against its absence, and an unreviewed one as the bot would propose it.
  const isPublished = baseline.has(skill);
  const edited = await editedProposalOf(machine, skill);
  if (edited && edited.problems.length > 0)
    throw invalidInput(
      `As edited in ${pullName(edited)}, ${skill} is not a valid skill: ${edited.problems.join("; ")}.`,
    );
  if (!draft && !edited) baseline.delete(skill);
  const files = edited?.files ?? (draft || isPublished ? latest : markForRatification(latest, base));
  const kept = [...baseline].filter(([other]) => !draft?.absorbs?.includes(other));
  const editedIn = edited && pullName(edited);
  return {
    skill,
    files,
    editedIn,
    isLocal,
    sides: { baseline, candidate: new Map([...kept, [skill, files]]) },
  };
}

async function tryCase(
  machine: Needs<"options" | "settings">,
  tried: Case,
  skills: Skills,
  model: string,
): Promise<{ score: number; loaded?: string[] }> {
  const { env, signal, packageDir, probeFile } = machine.options;
  const { evaluateCommand: command, evaluateSkillDir: skillDir } = machine.settings();
  const probe = pathToFileURL(probeFile ?? join(packageDir, "action", "dist", "probe.mjs")).href;
  const { output, loaded } = await runTrial({
    ...tried,
    skills,
    env,
    signal,
    agent: { command, model, skillDir, probe },
  });
  const score = scoreIn(output);
  if (score === undefined)
    throw new WikiSkillError("run-failed", "The check's last line is not a score from 0 to 1.");
  return { score, loaded };
}
