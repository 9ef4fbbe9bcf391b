import { report } from "../../../app/report/report.ts";
import type { Cli } from "./cli.ts";

export function addReport(cli: Cli): void {
  cli
    .command("report", "say what the lessons did for the team, on one page of Markdown", [
      "wikiskill report",
      "wikiskill report --since 2026-01-01 > report.md",
    ])
    .option("--since <date>", "the first day; default: 30 days ago")
    .action(({ since }: { since?: string }) =>
      cli.report(report(cli.machine, cli.caller, since), ({ text }) => text.trimEnd().split("\n")),
    );
}
