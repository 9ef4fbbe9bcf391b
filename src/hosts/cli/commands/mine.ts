import type { Mined } from "../../../app/mining/mine.ts";
import { mine } from "../../../app/mining/mine.ts";
import type { MinedFailure } from "../../../model/learning.ts";
import { count, figure, oneLine } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

const CANDIDATES_SHOWN = 20;

export function addMine(cli: Cli): void {
  cli
    .command("mine", "find the failures that recurred in your agents' past sessions", ["wikiskill mine"])
    .action(() => cli.report(mine(cli.machine), minedLines));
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
      'They stay on this machine. In each project, ask an agent: "Call wikiskill_hint, and record the past failures that deserve a lesson."',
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
