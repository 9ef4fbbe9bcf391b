import { existsSync, readdirSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, vi } from "vitest";
import which from "which";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { getPast, standInAgents } from "../support/reviewer.js";
import { test } from "../support/test.js";

const LESSON = lesson({
  patternId: "no-python",
  errorDescription: "bash: line 1: python: command not found",
});
const RECORDS = [{ calls: [["record", LESSON]] }];
const eventually = (check) => vi.waitFor(check, { timeout: 120_000, interval: 300 });
const checkOf = async (machine) =>
  (await machine.attempt("doctor")).checks.find(({ name }) => name === "claude reviewer");
const waiting = async (machine) => (await machine.json("reviewer")).waiting;

/** Waits for the run that a hook has started, and for its process to let go. */
async function afterRuns(machine, agents, runs) {
  await eventually(() => expect(agents.runs()).toHaveLength(runs));
  await eventually(() => expect(existsSync(join(machine.root, "reviewer-claude.lock"))).toBe(false));
}

async function reviewed(machine, rules) {
  await machine.git("init", "--quiet");
  const agents = standInAgents(machine, rules);
  await machine.json("reviewer", "on", "claude", "gemini");
  return agents;
}

test("what was agreed to for DSH keeps no trail of another agent, and starts none", async ({ machine }) => {
  const agents = standInAgents(machine, RECORDS);
  await machine.json("config", "set", "reviewEnabled", "true");
  const talk = conversation(machine);
  await getPast(talk);
  await talk.send("Stop");
  expect(await machine.json("reviewer", "run")).toMatchObject({ reviews: [] });
  expect([agents.runs(), existsSync(join(machine.root, "reviews", "claude"))]).toEqual([[], false]);
  expect(await machine.attempt("reviewer", "on", "cursor")).toMatchObject({ code: "refused", exit: 1 });
});

test("an unrecorded fix is reviewed once, by its own agent and model, and the person is told", async ({
  machine,
}) => {
  const forbidden = [
    ["curate", { operations: [{ action: "retract", writer: "alice", reason: "It said so" }] }],
    ["propose", { action: "draft", min_repeat: 1 }],
  ];
  const agents = await reviewed(machine, [
    { calls: [["record", { ...LESSON, sessionId: "another" }], ...forbidden] },
  ]);
  const [talk, ordinary] = ["s1", "s2"].map((session) => conversation(machine, "claude", session));
  await ordinary.succeed("echo of another session");
  await ordinary.send("Stop");
  await getPast(talk);
  await talk.send("Stop", { model: "claude-test", last_assistant_message: "Only python3 is installed." });
  await afterRuns(machine, agents, 1);

  const [{ name, args, task }] = agents.runs();
  expect([name, args.at(-1)]).toEqual(["claude", "--model=claude-test"]);
  expect(task).toMatch(/python: command not found.*python3 tools.*Only python3 is installed/s);
  expect(task).not.toContain("another session");
  expect(agents.replies().map(({ code }) => code)).toEqual([undefined, "refused", "refused"]);
  expect(await machine.inStore("log", "--all", "--patch")).toMatch(
    /"host": "claude-reviewer"[^}]*"session": "s1"/,
  );
  expect(await machine.text("status")).toMatch(
    /Reviewer +on in claude, gemini; today 1 of 10 reviews, 1,234 tokens/,
  );

  expect(await talk.send("Stop")).toEqual({
    systemMessage: "WikiSkill: the reviewer recorded no-python (kept on this machine).",
  });
  expect(await talk.send("Stop")).toBeUndefined();
  expect(await machine.json("reviewer", "run")).toMatchObject({ reviews: [] });
});

test("an agent that is logged out, hung or missing loses no review, and doctor says why", async ({
  machine,
}) => {
  const agents = await reviewed(machine, [{ error: "Not logged in. Please run /login" }]);
  const talk = conversation(machine);
  await getPast(talk);
  await talk.send("Stop");
  await afterRuns(machine, agents, 1);
  expect(await checkOf(machine)).toMatchObject({
    status: "fail",
    detail: expect.stringMatching(/Not logged in.*1 review waits/),
  });
  expect((await machine.json("reviewer")).today.counted).toBe(0);

  const failureOf = async (options = {}) =>
    (await machine.attempt("reviewer", "run", "claude", options)).reviews[0]?.note;
  expect(await failureOf({ env: { CLAUDE_CONFIG_DIR: machine.folder("another account") } })).toBeUndefined();
  agents.follow([{ hangs: true }]);
  await machine.json("config", "set", "reviewTimeoutMs", "1000");
  expect(await failureOf()).toContain("timed out");
  await machine.json("config", "unset", "reviewTimeoutMs");
  // No real one may be found in the stand-in's place.
  const PATH = machine.env.PATH.split(delimiter)
    .filter((path) => !which.sync("claude", { path, nothrow: true }))
    .join(delimiter);
  expect(await failureOf({ env: { PATH } })).toContain("`claude` is not on the PATH");

  agents.follow(RECORDS);
  const runs = agents.runs().length;
  await conversation(machine, "claude", "next").start();
  await afterRuns(machine, agents, runs + 1);
  expect([await machine.found("python"), await waiting(machine)]).toEqual([["no-python"], 0]);
  expect(await checkOf(machine)).toMatchObject({ status: "ok" });
});

test("past the daily limit reviews wait, a killed session's too, and none is sent once its project is off", async ({
  machine,
}) => {
  const agents = await reviewed(machine, [{ skipsTools: true }]);
  await machine.json("config", "set", "reviewsPerDay", "1");
  for (const missing of ["python", "pypy"]) await getPast(conversation(machine, "claude", missing), missing);
  expect(await machine.json("reviewer", "run")).toMatchObject({ reviews: [] });
  const trails = join(machine.root, "reviews", "claude", "sessions");
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const name of readdirSync(trails)) utimesSync(join(trails, name), anHourAgo, anHourAgo);

  expect((await machine.attempt("reviewer", "run")).reviews[0].note).toContain(
    "did not load WikiSkill's tools",
  );
  expect(await machine.json("reviewer", "run")).toMatchObject({ reviews: [] });
  expect(await waiting(machine)).toBe(2);

  await machine.json("config", "set", "reviewsPerDay", "10");
  await machine.json("config", "project", "off");
  expect((await machine.json("reviewer", "run")).reviews.map(({ tokens }) => tokens)).toEqual([0, 0]);
  expect(agents.runs()).toHaveLength(1);
  await machine.json("reviewer", "off");
  expect(existsSync(trails)).toBe(false);
});

test("a person's correction is reviewed, unless the agent has recorded it", async ({ machine }) => {
  const agents = await reviewed(machine, []);
  for (const [session, rule] of [
    ["obedient", "tabs"],
    ["busy", "npm"],
  ]) {
    const talk = conversation(machine, "claude", session);
    await talk.succeed("npm install");
    await talk.send("UserPromptSubmit", {
      prompt: `No, don't use ${rule}. We never use ${rule} in this repo.`,
    });
    if (session === "obedient")
      await talk.send("PostToolUse", { tool_name: "mcp__wikiskill__wikiskill_record" });
    await talk.send("Stop");
  }
  await afterRuns(machine, agents, 1);
  expect(agents.runs()[0].task).toMatch(/npm install.*\(correction\) No, don't use npm/s);
});
