import { impact } from "../../../app/skills/impact.ts";
import { count } from "../../../model/text.ts";
import type { Cli } from "./cli.ts";
import { addReport } from "./report.ts";

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  addReport(cli);
  cli
    .command(
      "impact [skill]",
      "show whether each skill's failures have become rarer since it was published",
      ["wikiskill impact"],
    )
    .action((skill: string | undefined) =>
      cli.report(impact(machine, skill), ({ skills, wiki }) => [
        skills.length === 0 && "No skill is published.",
        ...skills.map(({ name, use, loads, text }) => `${name} (${use}, ${count(loads, "load")})\n  ${text}`),
        wiki && `The wiki, against its control group\n  ${wiki.text}`,
      ]),
    );
}
