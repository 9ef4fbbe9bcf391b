import type { Command } from "commander";
import type { Mined } from "../../../app/mining/mine.ts";
import { findCandidates } from "../../../app/mining/mine.ts";
import type { MinedFailure } from "../../../model/learning.ts";
import { count, figure, oneLine } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";
import { type LearnFlags, learnFrom } from "./learn.ts";

const CANDIDATES_SHOWN = 20;

export function addMine(cli: Cli): void {
  cli
    .command("mine", "find the failures that recurred in your agents' past sessions", [
      "wikiskill mine",
      "wikiskill mine --learn",
    ])
    .option("--learn", "have your own agent turn the best into lessons; it says what that costs, and asks")
    .option("--limit <n>", "with --learn: how many to take, if not 10", positiveInteger)
    .option("--model <name>", "with --learn: the model, if not the one that wrote each transcript")
    .option("--yes", "with --learn: do not ask")
    .action(async ({ learn, ...flags }: LearnFlags & { learn?: boolean }, command: Command) => {
      const [stray] = Object.keys(flags);
      if (stray && !learn) command.error(`error: --${stray} goes with --learn.`);
      const { report, candidates } = await findCandidates(cli.machine);
      if (!learn) return cli.report(report, minedLines);
      for (const warning of report.warnings) cli.terminal.tell(`warning: ${warning}`);
      await learnFrom(cli, candidates, flags);
    });
}

function minedLines({ transcripts, sessions, repeating, candidates, known }: Mined): Lines {
  const unshown = candidates.length - CANDIDATES_SHOWN;
  return [
    sessions > 0 &&
      `${figure(repeating)} of your ${count(sessions, "session")} repeated a failure that an earlier one had fixed.\n`,
    ...candidates.slice(0, CANDIDATES_SHOWN).flatMap(candidateLines),
    `Read ${count(transcripts, "transcript")}. ${count(candidates.length, "failure")} recurred with no lesson, and ${figure(known)} with one.`,
    unshown > 0 && `--json lists the other ${figure(unshown)}.`,
    candidates.length > 0 &&
      "They stay on this machine. `wikiskill mine --learn` has your own agent turn the best into lessons.",
  ];
}

function candidateLines({ action, sessions, agents, error, fixes: [fix], isPrivate }: MinedFailure): Lines {
  const privacy = isPrivate ? "; not a shared project" : "";
  return [
    oneLine(`${action}: ${count(sessions, "session")} of ${agents.join(", ")}${privacy}`),
    `  ${oneLine(error)}`,
    fix && `  It worked after: ${oneLine(fix.join(" → "))}`,
    "",
  ];
}
