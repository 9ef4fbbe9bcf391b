import { join, resolve } from "node:path";
import { Option } from "commander";
import { exportWiki } from "../../../app/lessons/export.ts";
import type { ListFilter } from "../../../app/lessons/list.ts";
import { LIST_STATES, listPatterns } from "../../../app/lessons/list.ts";
import { count, oneLine } from "../../../model/text.ts";
import { day } from "../../../rules/wiki/markdown.ts";
import { columns } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";

export function addCommands(cli: Cli): void {
  cli
    .command("list", "list patterns, the latest first", [
      "wikiskill list --project . --since 2026-11-01",
      "wikiskill list --writer alice --records",
      "wikiskill list --state disputed",
    ])
    .option("--project <project>", "a folder, a remote's URL or an id")
    .option("--writer <name>", "with a record by this writer")
    .option("--session <id>", "with a record from this agent session")
    .option("--since <day>", "with a record from this day on")
    .option("--until <day>", "with a record up to this day")
    .addOption(new Option("--state <state>", "in this state").choices(LIST_STATES))
    .option("--limit <n>", "most results", positiveInteger)
    .option("--records", "print the records too")
    .action(({ records: withRecords, ...filter }: ListFilter & { records?: boolean }) =>
      cli.report(listPatterns(cli.machine, cli.caller, filter), ({ results, total }) => {
        const rows = columns(
          results.map(({ patternId, lastAt, states, title }) => [
            patternId,
            day(lastAt),
            states.join(", "),
            oneLine(title),
          ]),
        );
        return [
          ...results.flatMap(({ records }, index) => [
            rows[index],
            ...(withRecords ? records : []).map(
              ({ id, type, writer, session = "" }) => `  ${oneLine(`${id} ${type} by ${writer} ${session}`)}`,
            ),
          ]),
          `${results.length < total ? `${results.length} of ` : ""}${count(total, "pattern")}.`,
        ];
      }),
    );

  cli
    .command("export <folder>", "write the wiki, its records and the installed skills as plain files", [
      "wikiskill export ./lessons",
    ])
    .option("--shared", "only what is the team's, and nothing that stays on this machine")
    .action((folder: string, { shared }: { shared?: boolean }) =>
      cli.report(
        exportWiki(cli.machine, resolve(folder), shared ? "shared" : "all"),
        ({ records, local, skills }) => [
          `Wrote ${count(records, "record")} and ${count(skills, "skill")}. Start at ${join(folder, "knowledge", "index.md")}.`,
          local > 0 &&
            `That includes ${count(local, "record")} that the team does not have. --shared leaves those out.`,
        ],
      ),
    );
}
