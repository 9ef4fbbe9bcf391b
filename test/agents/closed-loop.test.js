import { expect, onTestFinished } from "vitest";
import { CLOSED_LOOP, newlyToldIn } from "../support/closed-loop.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";
import { Agent } from "./agent.js";
import { ScriptedModel } from "./scripted-model.js";

const { files, lessons, steps } = CLOSED_LOOP;
/** OpenCode has no way to prolong a turn. */
const CAN_PROLONG_A_TURN = ["claude", "codex", "gemini", "copilot"];

async function connected(machine, name) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.stop());
  await machine.git("init", "--quiet");
  const agent = new Agent(name, machine, model);
  await machine.json("setup", agent.name);
  return agent;
}

test.for([...CAN_PROLONG_A_TURN, "opencode", "opencode2"])(
  "%s is told of a piped failure and a command, and is asked to record a fix and a correction",
  async (name, { machine }) => {
    writeFiles(machine.cwd, files);
    await machine.record(lessons);
    await machine.json("config", "set", "askAtTurnEnd", "true");
    const agent = await connected(machine, name);

    const worked = await agent.task(
      "Go on",
      steps.map(([command]) => agent.shell(command)),
    );
    expect(newlyToldIn(worked)).toEqual(steps.map(([, told]) => told));

    const corrected = await agent.task("No, we pin that to v4");
    expect(corrected[0]).toContain("the user has corrected you");
    const reminders = corrected.slice(1).map((request) => request.includes("the one reminder"));
    expect(reminders).toEqual(CAN_PROLONG_A_TURN.includes(name) ? [true] : []);
  },
);

test("a conversation that Claude Code forks is no second witness", async ({ machine }) => {
  const agent = await connected(machine, "claude");
  await agent.task("Learn", [agent.call("record", lesson())]);
  agent.host = { ...agent.host, fork: (text) => ["--continue", "--fork-session", "-p", text] };
  const again = [agent.call("record", { patternId: "stale-lockfile", again: true })];
  const evidence = async () => (await machine.json("search", "stale-lockfile")).results[0].evidence;

  await agent.task("Once more", again, "fork");
  expect(await evidence()).toBe(1);
  await agent.task("Elsewhere", again);
  expect(await evidence()).toBe(2);
});
