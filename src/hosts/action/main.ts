import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import * as core from "@actions/core";
import type { ActionReport } from "../../app/bot/action-summary.ts";
import { jobSummary, progressLines, pullRequestsOf, warningsIn } from "../../app/bot/action-summary.ts";
import { evaluateWaitingDrafts } from "../../app/bot/in-workflow.ts";
import { type ActionRun, runAction } from "../../app/bot/run-action.ts";
import { runBot } from "../../app/bot/run-bot.ts";
import { gitHubSite } from "../../forge/github/site.ts";
import { messageOf, validate } from "../../model/errors.ts";
import { evaluation } from "../../model/ledger.ts";
import { oneLine, parseJson } from "../../model/text.ts";

/** The runner obeys `::command::` at the start of a line, and `##[command]` anywhere in one. */
function inert(text: string): string {
  return oneLine(text).replaceAll("##[", "# #[").replaceAll("::", ": :");
}

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This program runs as a GitHub Action.`);
  return value.replace(/\/+$/, "");
}

async function evaluate(run: ActionRun & { apiUrl: string }): Promise<void> {
  const probeFile = fileURLToPath(new URL("probe.mjs", import.meta.url));
  const { verdicts, failures } = await evaluateWaitingDrafts(
    { ...run, probeFile, command: core.getInput("agent-command") },
    (line) => core.info(inert(line)),
  );
  core.setOutput("verdicts", verdicts.length > 0 ? verdicts : "");
  for (const failure of failures) core.setFailed(inert(failure));
}

function log(report: ActionReport): void {
  for (const line of progressLines(report)) core.info(inert(line));
  for (const warning of warningsIn(report)) core.warning(inert(warning));
  if (report.failure) core.setFailed(inert(report.failure));
}

async function compileAndPropose(run: ActionRun): Promise<void> {
  const verdicts = validate(
    evaluation.array(),
    parseJson(core.getInput("verdicts") || "[]", "verdicts"),
    "verdicts",
  );
  const report = await runAction(run, verdicts, core.getInput("cache"));

  log(report);
  core.setOutput("changed", report.changed);
  core.setOutput("pull-requests", pullRequestsOf(report));
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(jobSummary(report)).write();
}

async function asAction(): Promise<void> {
  const token = core.getInput("token", { required: true });
  core.setSecret(token);
  const repository = required("GITHUB_REPOSITORY");
  const serverUrl = required("GITHUB_SERVER_URL");
  const apiUrl = required("GITHUB_API_URL");
  const [owner = "", repo = ""] = repository.split("/");
  const site = gitHubSite({ apiUrl, host: new URL(serverUrl).host, owner, repo }, serverUrl);
  const run = { env: process.env, token, remote: `${serverUrl}/${repository}.git`, site };
  await (core.getInput("evaluate").toLowerCase() === "true"
    ? evaluate({ ...run, apiUrl })
    : compileAndPropose(run));
}

try {
  // Gitea's workflow runs this file as `wikiskill bot`, since an experience repository holds no other program.
  const { positionals, values } = parseArgs({
    options: { remote: { type: "string" } },
    allowPositionals: true,
  });
  if (positionals[0] === "bot" && values.remote) log(await runBot(process.env, values.remote));
  else await asAction();
} catch (error) {
  core.setFailed(inert(messageOf(error)));
}
