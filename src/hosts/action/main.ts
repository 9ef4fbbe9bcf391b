import { fileURLToPath } from "node:url";
import * as core from "@actions/core";
import { jobSummary } from "../../app/bot/action-summary.ts";
import { evaluateWaitingDrafts } from "../../app/bot/in-workflow.ts";
import { type ActionRun, runAction } from "../../app/bot/run-action.ts";
import { messageOf, validate } from "../../model/errors.ts";
import { evaluation } from "../../model/ledger.ts";
import { count, oneLine, parseJson } from "../../model/text.ts";

/** The runner obeys `::command::` at the start of a line, and `##[command]` anywhere in one. */
function inert(text: string): string {
  return oneLine(text).replaceAll("##[", "# #[").replaceAll("::", ": :");
}

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This program runs as a GitHub Action.`);
  return value.replace(/\/+$/, "");
}

async function evaluate(run: ActionRun): Promise<void> {
  const probeFile = fileURLToPath(new URL("probe.mjs", import.meta.url));
  const { verdicts, failures } = await evaluateWaitingDrafts(
    { ...run, probeFile, command: core.getInput("agent-command") },
    (line) => core.info(inert(line)),
  );
  core.setOutput("verdicts", verdicts.length > 0 ? verdicts : "");
  for (const failure of failures) core.setFailed(inert(failure));
}

async function compileAndPropose(run: ActionRun): Promise<void> {
  const verdicts = validate(
    evaluation.array(),
    parseJson(core.getInput("verdicts") || "[]", "verdicts"),
    "verdicts",
  );
  const report = await runAction(run, verdicts, core.getInput("cache"));

  core.info(`Compiled ${count(report.records, "record")}; ${count(report.changed, "file")} changed.`);
  for (const { did, skill, url } of report.steps) core.info(inert(`${did}: ${skill} ${url}`));
  for (const { skill, reason } of report.held) core.info(inert(`not proposed: ${skill}: ${reason}`));
  for (const { path, reason } of report.skipped) core.warning(inert(`Skipped ${path}: ${reason}`));
  for (const change of report.unapproved)
    core.warning(inert(`Not in force, since no reviewer merged it: ${change}`));
  core.setOutput("changed", report.changed);
  core.setOutput("pull-requests", [
    ...new Set(report.steps.filter(({ did }) => did !== "withdrawn").map(({ pull }) => pull)),
  ]);
  if (report.failure) core.setFailed(inert(report.failure));
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(jobSummary(report)).write();
}

try {
  const token = core.getInput("token", { required: true });
  core.setSecret(token);
  await (core.getInput("evaluate").toLowerCase() === "true" ? evaluate : compileAndPropose)({
    env: process.env,
    token,
    repository: required("GITHUB_REPOSITORY"),
    serverUrl: required("GITHUB_SERVER_URL"),
    apiUrl: required("GITHUB_API_URL"),
  });
} catch (error) {
  core.setFailed(inert(messageOf(error)));
}
