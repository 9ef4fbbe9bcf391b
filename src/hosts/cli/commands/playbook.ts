import { applyPlaybook, type PlaybookEdits, writePlaybook } from "../../../app/lessons/playbook.ts";
import { count, oneLine } from "../../../model/text.ts";
import type { Lines } from "../../lines.ts";
import type { Cli } from "./cli.ts";

export function addCommands(cli: Cli): void {
  const { machine, caller, terminal } = cli;
  const parent = cli
    .command("playbook", "write this project's lessons as one Markdown file that you can edit", [
      "wikiskill playbook",
      "wikiskill playbook apply",
    ])
    .option("--force", "overwrite edits that have not been applied")
    .action(({ force }: { force?: boolean }) =>
      cli.report(writePlaybook(machine, caller, force), ({ path, entries, leftOut }) => [
        `Wrote ${count(entries, "lesson")} to ${path}${leftOut > 0 ? `, and left out the ${leftOut} least evidenced` : ""}.`,
      ]),
    );

  cli
    .command(
      "apply",
      "show your edits, then turn them into records",
      ["wikiskill playbook apply --yes"],
      parent,
    )
    .option("--yes", "do not ask")
    .option("--dry-run", "only show them")
    .option("--overwrite", "let your edits win over the newer records that they clash with")
    .action(async ({ yes, dryRun, overwrite }: { yes?: boolean; dryRun?: boolean; overwrite?: boolean }) => {
      const preview = await applyPlaybook(machine, caller, { dryRun: true, overwrite });
      const mayAsk = !yes && !dryRun && terminal.hasPerson && preview.edits.length > 0;
      if (!cli.wantsJson) terminal.print(editLines(preview));
      const isAgreed = mayAsk ? /^y/.test(await terminal.ask("Record these? [y/N] ")) : yes && !dryRun;
      const result = isAgreed ? await applyPlaybook(machine, caller, { overwrite }) : preview;
      await cli.report(result, ({ applied, edits, clashes }) => [
        applied
          ? `Recorded ${count(edits.length, "edit")}.`
          : edits.length > 0
            ? "Nothing was recorded yet; --yes does that."
            : "There is nothing to record.",
        clashes.length > 0 &&
          "For what clashes, --overwrite keeps yours, and `wikiskill playbook --force` takes the newer text.",
      ]);
    });
}

function editLines({ edits, clashes }: PlaybookEdits): Lines {
  return [
    ...edits.flatMap((edit) => [
      edit.action === "add" ? "add" : `${edit.action} ${edit.patternId}`,
      ...Object.entries("text" in edit ? edit.text : {}).map(
        ([field, text]) => `  ${field}: ${oneLine(text)}`,
      ),
    ]),
    ...clashes.map(({ patternId, reason }) => `CLASH ${patternId}: ${reason}`),
  ];
}
