import { Option } from "commander";
import { progressLines, pullRequestsOf, warningsIn } from "../../../app/bot/action-summary.ts";
import { init } from "../../../app/team/init.ts";
import type { InitRequest } from "../../../app/team/join.ts";
import { leave } from "../../../app/team/leave.ts";
import { type Synced, sync } from "../../../app/team/sync.ts";
import { upgrade } from "../../../app/team/upgrade.ts";
import { count, formatJson } from "../../../model/text.ts";
import { skillLines, syncLines } from "../../lines.ts";
import { type Cli, positiveInteger } from "./cli.ts";
import { addShareCommand } from "./share.ts";

export function addCommands(cli: Cli): void {
  const { machine } = cli;
  cli.group("Share them with a team:");

  cli
    .command("init", "join an experience repository, or set up an empty one", [
      "wikiskill init --remote git@github.com:acme/experience.git",
      "wikiskill init --remote https://github.com/acme/experience --protected --reviewer octocat",
    ])
    .option("--remote <url>", "an SSH or HTTPS URL, or a local path")
    .option(
      "--protected",
      "guard skills and rules: on Gitea by a branch rule, on GitHub by keeping records on a branch of their own",
    )
    .option("--bot <login>", "the account that `wikiskill bot` runs as: for Gitea, or GitHub with no runner")
    .option("--reviewer <login...>", "who may publish skills, beside yourself")
    .option(
      "--compile-every-hours <n>",
      "run the Action on a schedule, not at every push; it saves minutes",
      positiveInteger,
    )
    .option("--runner <label>", "where the Action runs, if not on ubuntu-latest; Enterprise Server needs it")
    .option("--api-url <url>", "the forge's API, if it does not follow from the remote")
    .option("--read-only", "fetch lessons and skills, and never push: for CI jobs and cloud agents")
    .option("--allow-public", "join even though anyone can read the repository")
    .action(async ({ reviewer, ...flags }: InitRequest & { reviewer?: string[] }) => {
      const result = await init(machine, { ...flags, reviewers: reviewer });
      if (result.error) cli.terminal.tell(`error: ${result.error}`);
      await cli.report(
        result,
        ({ remote, forge, repo, created, notice, steps, rulesets = [], pulled = 0, ...skills }) => [
          remote
            ? `${created ? "Set up" : "Joined"} ${remote}; fetched ${count(pulled, "record")}.`
            : `The store is ready in ${repo}.`,
          ...skillLines(skills),
          `\n${notice}`,
          steps.length > 0 && `\nOn ${forge}:`,
          ...steps.map((step, index) => `  ${index + 1}. ${step}`),
          ...rulesets.map((ruleset) => `\n${formatJson(ruleset).trimEnd()}`),
        ],
      );
    });

  cli
    .command("sync", "exchange records with the remote, then install and withdraw skills", [
      "wikiskill sync",
      "wikiskill sync --restore",
    ])
    .addOption(
      new Option("--restore", "push back the records that vanished from the remote").conflicts("accept"),
    )
    .option("--accept", "let the records that vanished from the remote go")
    .action(async ({ restore, accept }: { restore?: boolean; accept?: boolean }) =>
      reportSync(cli, await sync(machine, restore ? "restore" : accept ? "accept" : undefined)),
    );

  cli
    .command(
      "bot",
      "do one run of the Action's work, from cron or any CI, with the bot's token in WIKISKILL_TOKEN",
      ["wikiskill bot --remote https://git.example.com/acme/experience.git"],
    )
    .requiredOption("--remote <url>", "the experience repository")
    .option("--api-url <url>", "the forge's API, if it does not follow from the remote")
    .action(async ({ remote, apiUrl }: { remote: string; apiUrl?: string }) => {
      const { runBot } = await import("../../../app/bot/run-bot.ts");
      const report = await runBot(machine.options.env, remote, apiUrl);
      if (report.failure) cli.terminal.tell(`error: ${report.failure}`);
      await cli.report(
        {
          ...report,
          ok: !report.failure,
          pullRequests: pullRequestsOf(report),
          warnings: warningsIn(report),
        },
        () => progressLines(report),
      );
    });

  cli
    .command("leave", "leave the team; every record stays on this machine", ["wikiskill leave"])
    .action(() =>
      cli.report(leave(machine), ({ remote, records, withdrawn }) => [
        `Left ${remote}. This machine keeps ${count(records, "record")}, and shares nothing more.`,
        ...skillLines({ withdrawn }),
        "If a DSH profile names that remote, take it out there too, or DSH will join again.",
      ]),
    );

  addShareCommand(cli);

  cli
    .command("upgrade", "propose this version's action and workflow as a pull request", ["wikiskill upgrade"])
    .action(() =>
      cli.report(upgrade(machine), ({ upToDate, version, url }) => [
        upToDate
          ? `The repository already runs WikiSkill ${version}.`
          : `Proposed WikiSkill ${version}: ${url}`,
      ]),
    );
}

export function reportSync(cli: Cli, result: Synced): Promise<void> {
  if (result.error) cli.terminal.tell(`error: ${result.error}`);
  return cli.report(result, syncLines);
}

/** A request for the team is sent at once. */
export async function reportRequest(
  cli: Cli,
  pending: Promise<{ ok: true; note: string; needsSync?: boolean }>,
): Promise<void> {
  const result = await pending;
  const { error } = result.needsSync ? await sync(cli.machine) : {};
  await cli.report(
    { ...result, warnings: error ? [`The request waits for the next sync. ${error}`] : [] },
    ({ note }) => [note],
  );
}
