import type { Candidate } from "../../../app/mining/candidates.ts";
import type { Learned, LearningPlan } from "../../../app/reflection/learn.ts";
import { learn, planLearning } from "../../../app/reflection/learn.ts";
import { distinct } from "../../../model/collections.ts";
import { WikiSkillError } from "../../../model/errors.ts";
import { count, oneLine } from "../../../model/text.ts";
import { roughly } from "../../../rules/reflection/cost.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export interface LearnFlags {
  yes?: boolean;
  limit?: number;
  model?: string;
}

const USUAL_LIMIT = 10;

/** `mine --learn`: says what it would spend, asks, and then shows each lesson. */
export async function learnFrom(
  cli: Cli,
  candidates: readonly Candidate[],
  { yes, limit = USUAL_LIMIT, model }: LearnFlags,
): Promise<void> {
  const { machine, terminal } = cli;
  const plan = await planLearning(machine, candidates, { limit, model });
  if (plan.steps.length > 0) {
    for (const { agent, error } of plan.steps) terminal.tell(`  ${agent}: ${oneLine(error)}`);
    terminal.tell(costOf(plan));
    if (!yes) await requireAgreement(cli);
  }

  const stop = new AbortController();
  void cli.takeOverInterrupts().then(() => stop.abort());
  const hasTeam = machine.settings().remote !== undefined;
  await cli.report(learn(machine, plan, stop.signal), (learned) =>
    plan.steps.length > 0 ? learnedLines(learned, hasTeam) : [nothingToLearn(plan)],
  );
}

function costOf({ steps, tokens }: LearningPlan): string {
  const agents = distinct(steps.map(({ agent }) => agent)).join(" and ");
  return `This hands ${count(steps.length, "failure")}, with redacted passages, to ${agents}, and spends ${roughly(tokens)} of yours.`;
}

async function requireAgreement({ terminal }: Cli): Promise<void> {
  if (!terminal.hasPerson)
    throw new WikiSkillError(
      "refused",
      "Nothing was spent, since nobody could be asked. Add --yes to agree.",
    );
  if (!/^y(es)?$/.test(await terminal.ask("Go on? [y/N] ")))
    throw new WikiSkillError("refused", "Nothing was spent.");
}

function nothingToLearn({ judged, blocked }: LearningPlan): string {
  if (blocked > 0)
    return `Nothing was learned: ${count(blocked, "failure waits", "failures wait")} for an agent that the reviewer cannot start.`;
  const earlier = judged > 0 ? ` The reviewer has been through ${count(judged, "failure")} before.` : "";
  return `No recurring failure that was fixed is left to learn from.${earlier}`;
}

function learnedLines({ lessons, changes, reviewed, left, tokens }: Learned, hasTeam: boolean): Lines {
  return [
    ...lessons.flatMap(({ patternId, title = "", rootCause = "", general = "" }) => [
      `[${patternId}] ${oneLine(title)}`,
      `  Cause: ${oneLine(rootCause)}`,
      `  Fix: ${oneLine(general)}`,
      "",
    ]),
    ...changes.map(({ ids, note }) => oneLine(`Also, on this machine: ${note} ${ids.join(" ")}`)),
    `Reviewed ${count(reviewed, "failure")} and learned ${count(lessons.length, "lesson")}, for ${count(tokens, "token")}.`,
    lessons.length > 0 &&
      "Your next session knows them. A model wrote them, so read each: `wikiskill curate retract PATTERN --reason WHY` withdraws one.",
    lessons.length > 0 &&
      (hasTeam
        ? "They stay on this machine until you send each with `wikiskill share PATTERN`."
        : "They stay on this machine."),
    left > 0 && `${count(left, "more waits", "more wait")}. Run this again to go on.`,
  ];
}
