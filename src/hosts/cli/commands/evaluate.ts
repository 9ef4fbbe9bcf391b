import { resolve } from "node:path";
import { addCase, newCase } from "../../../app/evaluate/cases.ts";
import { evaluate } from "../../../app/evaluate/evaluate.ts";
import { sync } from "../../../app/team/sync.ts";
import { oneLine } from "../../../model/text.ts";
import { columns } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";

interface EvaluateFlags {
  runs?: number;
  model?: string;
  newCase?: string;
  addCase?: string;
}

export function addCommands(cli: Cli): void {
  const { machine, caller, terminal } = cli;
  const command = cli
    .command(
      "evaluate [skill]",
      "run the approved cases with a skill and without it, and record the verdict",
      [
        "wikiskill evaluate --new-case stale-lockfile",
        "wikiskill evaluate --add-case ./stale-lockfile",
        "wikiskill evaluate stale-lockfile --runs 5",
      ],
    )
    .option("--runs <n>", "runs of each case on each side (default: 3)", positiveInteger)
    .option("--model <name>", "another model than the policy's")
    .option("--new-case <pattern>", "write a case to fill in")
    .option("--add-case <folder>", "propose a case to the reviewers")
    .action(async (skill: string | undefined, flags: EvaluateFlags) => {
      if ([skill, flags.newCase, flags.addCase].filter(Boolean).length !== 1)
        command.error("error: give one of a skill, --new-case and --add-case");
      if (flags.newCase) return cli.report(newCase(machine, caller, flags.newCase), ({ note }) => [note]);
      if (flags.addCase) return cli.report(addCase(machine, resolve(flags.addCase)), ({ note }) => [note]);

      const before = await sync(machine);
      if (before.error) terminal.tell(`warning: the cases and skills may be out of date. ${before.error}`);
      const result = await evaluate(machine, skill ?? "", {
        ...flags,
        announce: (plan) => terminal.tell(plan),
      });
      const { error } = await sync(machine);
      const warnings = [
        ...result.warnings,
        ...(error ? [`The verdict waits for the next sync. ${error}`] : []),
      ];
      return cli.report({ ...result, warnings }, ({ cases, note }) => [
        ...columns([
          ["Case", "Without", "With"],
          ...cases.map(({ name, baseline, candidate }) => [
            oneLine(name),
            baseline.toFixed(2),
            candidate.toFixed(2),
          ]),
        ]),
        note,
      ]);
    });
}
