import { messageOf } from "../../model/errors.ts";
import type { Evaluation } from "../../model/ledger.ts";
import { describeResult, verdictFor } from "../../rules/skills/evaluation.ts";
import { filesOf } from "../../rules/skills/files.ts";
import { withScratchFolder } from "../../system/disk.ts";
import { runEvaluation } from "../evaluate/evaluate.ts";
import { openMachine } from "../machine/machine.ts";
import { editedProposalOf } from "../proposals/open-proposals.ts";
import { init } from "../team/init.ts";
import { type ActionRun, gitEnvironment } from "./run-action.ts";

/**
 * Evaluates each waiting draft that has no verdict. The job that holds the model's key cannot write,
 * so it hands its verdicts to one that can.
 */
export function evaluateWaitingDrafts(
  run: ActionRun & { apiUrl: string; probeFile: string; command: string },
  tell: (line: string) => void,
): Promise<{ verdicts: Evaluation[]; failures: string[] }> {
  return withScratchFolder(async (root) => {
    const machine = openMachine({
      root,
      packageDir: root,
      probeFile: run.probeFile,
      env: {
        ...gitEnvironment(run),
        WIKISKILL_TOKEN: run.token,
        GIT_AUTHOR_NAME: "evaluation workflow",
      },
      overrides: { skillDirs: [`${root}/skills`], evaluateCommand: run.command, trackSessions: false },
    });
    await init(machine, {
      remote: run.remote,
      apiUrl: run.apiUrl,
      allowPublic: true,
    });
    const skillLedger = await machine.knowledge.skillLedger();
    const rules = await machine.knowledge.rules();
    const verdicts: Evaluation[] = [];
    const failures: string[] = [];
    const wanted = skillLedger.waitingDrafts.filter(
      (draft) => !draft.imported || skillLedger.requestFor(draft),
    );
    for (const [skill, draft] of new Map(wanted.map((each) => [each.skill, each]))) {
      const files = (await editedProposalOf(machine, skill))?.files ?? filesOf(draft);
      if (verdictFor(skillLedger.entries, skill, files, rules)) continue;
      try {
        const { verdict } = await runEvaluation(machine, skill, { announce: tell });
        verdicts.push(verdict);
        tell(`${skill} is ${describeResult(verdict.result)}.`);
      } catch (error) {
        failures.push(`${skill}: ${messageOf(error)}`);
      }
    }
    return { verdicts, failures };
  });
}
