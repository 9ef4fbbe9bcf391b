import { expect } from "vitest";
import { bash, call, Dsh } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { caseFiles } from "../support/cases.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { daysAhead, writeFiles } from "../support/programs.js";
import { atTerminal } from "../support/terminal.js";

test("through the real DSH a helpful skill is accepted, an inert one deferred and a harmful one rejected", async ({
  dsh,
  machine,
  model,
}) => {
  await machine.record(passingTheGate());
  await machine.json("compile");
  const pages = await machine.inStore("rev-parse", "local:knowledge/patterns");
  await machine.json("evaluate", "--add-case", writeFiles(machine.folder("answer"), caseFiles()));
  await atTerminal(machine, ["review", "answer"], ["m"]);
  // The model loads the skill if it is offered, and writes what the skill tells it to.
  model.script = [
    ({ all }) => (all.includes(SKILL) ? { tool: "skill", args: { name: SKILL } } : bash("true")),
    ({ result }) => bash(`echo ${/Answer (\w+)/.exec(result)?.[1] ?? "half"} > answer`),
  ];

  for (const [instructions, decision, candidate] of [
    ["Answer right.", "accepted", 1],
    ["Be careful.", "deferred", 0.5],
    ["Answer wrong.", "rejected", 0],
  ]) {
    await machine.json("propose", "draft", "stale-lockfile", "--instructions", instructions);
    const result = await machine.json("evaluate", SKILL, "--model", "deepseek-v4-pro", { env: dsh.env });
    expect(result).toMatchObject({ decision, baseline: 0.5, candidate, runs: 3, loaded: 3 });
  }
  expect(new Set(model.requests.map((request) => request.model))).toEqual(new Set(["deepseek-v4-pro"]));
  expect(JSON.stringify(model.requests)).not.toMatch(/WikiSkill notes|wikiskill_record/);
  await machine.json("compile");
  expect(await machine.inStore("rev-parse", "local:knowledge/patterns")).toBe(pages);
});

test("each session leaves one row of ids and counts, and the control group is shown nothing", async ({
  world,
  model,
}) => {
  const lessons = lesson({ patternId: "not-gzip", errorDescription: "gzip: stdin: not in gzip format" });
  const { alice, repo } = await world.team({ lessons });
  const dsh = await new Dsh(alice, model).add();
  const fail = bash("echo private-words | gzip -d");
  model.subagentScript = [fail];
  await dsh.task("Hello", [
    fail,
    { tool: "subagent", args: { description: "Check", prompt: "Subtask", run_in_background: false } },
  ]);
  const { requests } = await dsh.configure({ holdout: 1 }).task("Hello", [fail]);
  expect(requests[1].system + requests[1].all).not.toContain("[not-gzip]");
  await dsh.configure({ trackSessions: false }).task("Hello", [fail, call("hint")]);

  await alice.json("sync", { env: daysAhead(1) });
  const sessions = repo.files("knowledge/usage").flatMap((path) => JSON.parse(repo.read(path)).sessions);
  const common = {
    id: expect.any(String),
    at: expect.any(String),
    observed: true,
    available: [],
    loaded: [],
    project: expect.stringMatching(/^[0-9a-f]{12}$/),
  };
  const episode = (told) => ({ patternId: "not-gzip", told });
  expect(sessions.sort((a, b) => a.at.localeCompare(b.at))).toEqual([
    {
      ...common,
      shown: ["not-gzip"],
      failures: { "not-gzip": 2 },
      toldBytes: expect.any(Number),
      episodes: [episode(true), episode(true)],
    },
    {
      ...common,
      shown: [],
      failures: { "not-gzip": 1 },
      holdout: true,
      toldBytes: 0,
      episodes: [episode(false)],
    },
  ]);
  expect((await alice.json("impact")).wiki).toMatchObject({
    finding: "too little data",
    without: { sessions: 1, failing: 1 },
  });
});
