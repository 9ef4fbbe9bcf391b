import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { lesson } from "../support/lessons.js";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";
import { Agent } from "./agent.js";
import { ScriptedModel } from "./scripted-model.js";

const ERROR = "fatal: the ledger daemon refused the migration lease for orders";
const NOTE = /an earlier lesson matches.{0,120}\[stale-lockfile\]/;
/** Node loads this first in each process, so it shows which hooks started one, and whether they had a server. */
const SPY = `const log = (what) => require("fs").appendFileSync(__filename + ".log", what + "\\n");
if (process.argv[2] === "hook") {
  let payload = "";
  process.stdin.once("newListener", () => process.stdin.on("data", (chunk) => (payload += chunk)));
  process.on("exit", () => {
    const { hook_event_name, hook } = JSON.parse(payload);
    log((hook_event_name ?? hook) + (process.moduleLoadList.includes("NativeModule v8") ? " alone" : ""));
  });
}`;

async function agentOn(machine, name) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.stop());
  await machine.git("init", "--quiet");
  await machine.record(lesson({ errorDescription: ERROR }));
  writeFileSync(join(machine.cwd, "migrate.sh"), `echo "${ERROR}"; exit 3`);
  return new Agent(name, machine, model);
}

test.for([
  ["claude", ["PreToolUse"]],
  ["codex", ["PreToolUse"]],
  ["gemini", ["BeforeTool", "AfterTool"]],
  ["opencode", []],
])(
  "%s's server answers the events around a tool, for which it starts %j",
  async ([name, started], { machine }) => {
    const agent = await agentOn(machine, name);
    await machine.json("setup", name);
    const spy = join(machine.home, "spy.cjs");
    writeFileSync(spy, SPY);
    machine.env.NODE_OPTIONS = `--require ${spy}`;

    // A call of the server's own tool shows that it is up.
    const requests = await agent.task("Go on", [
      agent.call("search", { query: "nothing" }),
      agent.shell("sh migrate.sh | tail"),
    ]);

    expect(requests[2]).toMatch(NOTE);
    const log = existsSync(`${spy}.log`) ? readFileSync(`${spy}.log`, "utf8").split("\n") : [];
    const aroundTools = log.filter((line) => /tool/i.test(line));
    expect(aroundTools.slice(started.length)).toEqual(started);
  },
);

test("Claude Code's plugin sends that event to its own server too", async ({ machine }) => {
  const agent = await agentOn(machine, "claude");
  Object.assign(agent.model, { script: [agent.shell("sh migrate.sh | tail")], requests: [] });
  expect(await agent.run("--plugin-dir", PROJECT, "-p", "Go on")).toMatchObject({ code: 0 });
  expect(agent.model.requests[1]).toMatch(NOTE);
});
