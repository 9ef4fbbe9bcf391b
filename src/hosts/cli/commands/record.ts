import { resolve } from "node:path";
import type { Command } from "commander";
import { record } from "../../../app/lessons/record.ts";
import { readSubmissions } from "../../../app/lessons/submissions.ts";
import { withFoldersOf } from "../../../app/machine/session-folders.ts";
import { count, oneLine } from "../../../model/text.ts";
import type { Cli } from "./cli.ts";

export function withLessonText(command: Command): Command {
  return command
    .option("--kind <kind>", "failure or strategy")
    .option("--title <text>", "the problem, in a line")
    .option("--root-cause <text>", "why it happened")
    .option("--general <text>", "what to do, as a strategy that works elsewhere too")
    .option("--error-description <text>", "the error as it was printed; recall matches on it")
    .option("--when <text>", "when the lesson applies")
    .option("--files <path...>", "the files that it is about: paths or globs from the project's root")
    .option("--commands <start...>", 'the starts of the shell commands that it is about: "python3 -m pytest"')
    .option("--keywords <word...>", "other words that someone might search by")
    .option("--expires <day>", "for a workaround: its last day, a span such as 30d, or never")
    .option("--details <text>", "long text: searched and shown, never put in a briefing")
    .option("--transfer <scope>", "universal, conditional (the default) or project-only");
}

export function addCommands(cli: Cli): void {
  cli.group("Write lessons:");
  const command = cli
    .command("record [file]", "record lessons from flags, a JSON object or JSON Lines: all or nothing", [
      'wikiskill record --pattern-id stale-lockfile --kind failure --title "npm ci rejects the lockfile" \\',
      '  --root-cause "package.json was edited by hand" --general "Change dependencies with npm"',
      "wikiskill record --pattern-id stale-lockfile --again",
      "wikiskill record --file lessons.jsonl",
    ])
    .option("--file <file>", "read JSON or JSON Lines from this file; - is standard input")
    .option("--pattern-id <id>", "a name for the recurring problem, such as stale-lockfile")
    .option("--again", "a known pattern happened again; needs only --pattern-id");
  withLessonText(command)
    .option("--project-context <text>", "what is particular to this project")
    .option("--evidence <text>", "how the fix was confirmed")
    .option("--session-id <id>", "the agent session; each counts once as evidence")
    .option("--workspace-id <folder>", "the project's folder, if not this one")
    .option("--dir <path>", "write plain files into this checked-out experience repository")
    .action(
      async (
        argument: string | undefined,
        { file = argument, dir, ...flags }: { file?: string; dir?: string; sessionId?: string },
      ) => {
        const hasFlags = Object.keys(flags).length > 0;
        if (file !== undefined && hasFlags)
          command.error("error: give either a file or the lesson's flags, not both");
        if (file === undefined && !hasFlags && process.stdin.isTTY)
          command.error("error: give the lesson's flags, or --file");
        const files = file === undefined || file === "-" ? [] : [resolve(file)];
        const submissions = hasFlags ? [{ value: flags }] : await readSubmissions(files[0] ?? process.stdin);
        const caller = withFoldersOf(cli.machine, { ...cli.caller, files }, flags.sessionId);
        const result = await record(cli.machine, caller, submissions, dir && resolve(dir));
        await cli.report(result, ({ ids, note, similar }) =>
          ids.length > 1
            ? [`Recorded ${count(ids.length, "lesson")}.`]
            : [note, ...similar.map(({ patternId, title }) => `  ${patternId}: ${oneLine(title)}`)],
        );
        if (result.warning) cli.terminal.tell(`warning: ${result.warning}`);
      },
    );
}
