import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter } from "node:path";
import { expect, vi } from "vitest";
import which from "which";
import { conversation } from "../support/hooks.js";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { standInAgents } from "../support/reviewer.js";
import { test } from "../support/test.js";
import { claudeTranscript } from "../support/transcripts.js";

const NO_PYTHON = "bash: line 1: python: command not found";
const UNCHECKED = "cmd/run.go:12:3: Error return value of `file.Close` is not checked (errcheck)";
const LESSON = lesson({ patternId: "no-python", general: "Run python3.", errorDescription: NO_PYTHON });
const RECORDS = { when: NO_PYTHON, calls: [["record", LESSON]] };
const PYTHON = [
  { command: "API_KEY=aB3dE5gH7jK9 python report.py", exit: 127, output: NO_PYTHON },
  { command: "python3 report.py" },
];
const LINT = [
  { command: "golangci-lint run", exit: 1, output: UNCHECKED },
  { changed: "cmd/run.go" },
  { command: "golangci-lint run", output: "0 issues." },
];

async function withPast(machine) {
  await machine.git("init", "--quiet");
  for (const [day, steps] of [PYTHON, PYTHON, PYTHON, PYTHON, LINT, LINT].entries())
    writeFiles(machine.home, claudeTranscript({ id: `s${day}`, cwd: machine.cwd, steps, day }));
}

test("mine --learn asks first, can be stopped and resumed, learns nothing twice, and warns the next session", async ({
  machine,
}) => {
  await withPast(machine);
  const agents = standInAgents(machine, [RECORDS, { hangs: true }]);
  expect(await machine.run("mine", "--learn")).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/2 failures.* to claude, and spends about [\d,]+ tokens.*--yes/s),
  });
  expect(agents.runs()).toEqual([]);

  const child = spawn(process.execPath, [machine.cli, "mine", "--learn", "--yes"], {
    env: machine.env,
    stdio: "ignore",
  });
  await vi.waitFor(() => expect(agents.runs()).toHaveLength(2), { timeout: 120_000, interval: 200 });
  child.kill("SIGINT");
  await once(child, "exit");
  expect(agents.runs()[0].task).toMatch(
    /REDACTED.*python: command not found.*python3 report.*3 other sessions/s,
  );
  expect(await conversation(machine).start()).toContain("Fix: Run python3.");

  agents.follow([]);
  expect(await machine.json("mine", "--learn", "--yes")).toMatchObject({ ids: [], reviewed: 1, left: 0 });
  expect(await machine.text("mine", "--learn")).toContain("No recurring failure that was fixed is left");
  expect(agents.runs().map(({ task }) => task.includes("errcheck"))).toEqual([false, true, true]);
  expect((await machine.json("reviewer")).today.counted).toBe(0);
});

test("what it learns stays local until it is named, and an agent that fails is reported once", async ({
  world,
}) => {
  const { alice } = await world.team();
  await withPast(alice);
  const agents = standInAgents(alice, [{ error: "Credit balance is too low" }]);
  expect(await alice.attempt("mine", "--learn", "--yes")).toMatchObject({
    exit: 1,
    left: 2,
    warnings: [expect.stringContaining("Credit balance is too low")],
  });
  expect(agents.runs()).toHaveLength(1);

  agents.follow([RECORDS]);
  expect(await alice.text("mine", "--learn", "--yes", "--limit", "1")).toMatch(
    /\[no-python\].*Fix: Run python3.*wikiskill share PATTERN.*1 more waits/s,
  );
  expect(await alice.json("share", "--all")).toMatchObject({ shared: 0 });
  expect(await alice.json("share", "no-python")).toMatchObject({ shared: 1 });
});

test("with no agent to hand them to, it does not say that no failure is left", async ({ machine }) => {
  await withPast(machine);
  const PATH = machine.env.PATH.split(delimiter)
    .filter((path) => !which.sync("claude", { path, nothrow: true }))
    .join(delimiter);
  expect(await machine.run("mine", "--learn", { env: { PATH } })).toMatchObject({
    stdout: expect.stringContaining("2 failures wait for an agent"),
    stderr: expect.stringContaining("`claude` is not on the PATH"),
  });
});

test("it says what the reviewer corrected, and refuses in a run that is switched off", async ({
  machine,
}) => {
  await withPast(machine);
  const calls = [
    ["record", LESSON],
    ["curate", { action: "retract", patternId: "no-python", reason: "wrong" }],
  ];
  standInAgents(machine, [{ calls }]);
  const off = spawn(process.execPath, [machine.cli, "mine", "--learn", "--yes"], {
    env: { ...machine.env, WIKISKILL_OFF: "1" },
    stdio: "ignore",
  });
  expect((await once(off, "exit"))[0]).toBe(1);
  expect(await machine.text("mine", "--learn", "--yes", "--limit", "1")).toContain("Retracted no-python");
});
