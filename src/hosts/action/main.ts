import * as core from "@actions/core";
import { jobSummary } from "../../app/action-summary.ts";
import { runAction } from "../../app/run-action.ts";
import { messageOf } from "../../model/errors.ts";
import { count, oneLine } from "../../model/text.ts";

/** The runner obeys `::command::` at the start of a line, and `##[command]` anywhere in one. */
function inert(text: string): string {
  return oneLine(text).replaceAll("##[", "# #[").replaceAll("::", ": :");
}

function required(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This program runs as a GitHub Action.`);
  return value.replace(/\/+$/, "");
}

try {
  const token = core.getInput("token", { required: true });
  core.setSecret(token);
  const report = await runAction({
    env: process.env,
    token,
    repository: required("GITHUB_REPOSITORY"),
    serverUrl: required("GITHUB_SERVER_URL"),
    apiUrl: required("GITHUB_API_URL"),
  });

  core.info(`Compiled ${count(report.records, "record")}; ${count(report.changed, "file")} changed.`);
  for (const { did, skill, url } of report.steps) core.info(inert(`${did}: ${skill} ${url}`));
  for (const { skill, reason } of report.held) core.info(inert(`not proposed: ${skill}: ${reason}`));
  for (const { path, reason } of report.skipped) core.warning(inert(`Skipped ${path}: ${reason}`));
  for (const change of report.unapproved)
    core.warning(inert(`Not in force, since no reviewer merged it: ${change}`));
  core.setOutput("changed", report.changed);
  core.setOutput(
    "pull-requests",
    report.steps.filter(({ did }) => did !== "withdrawn").map(({ pull }) => pull),
  );
  if (report.failure) core.setFailed(inert(report.failure));
  if (process.env.GITHUB_STEP_SUMMARY) await core.summary.addRaw(jobSummary(report)).write();
} catch (error) {
  core.setFailed(inert(messageOf(error)));
}
