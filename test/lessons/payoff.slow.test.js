import { expect } from "vitest";
import { conversation } from "../support/hooks.js";
import { lesson, passingTheGate } from "../support/lessons.js";
import { daysAhead } from "../support/programs.js";
import { test } from "../support/test.js";
import { inDays, leaveUsage, sessionRow } from "../support/usage.js";

const ERROR = "fatal: the ledger daemon refused the migration lease for orders";

test("a lesson that the team lacks counts here by name, and for the team only as a number", async ({
  world,
}) => {
  const { github, repo, alice } = await world.team();
  const bob = world.machine("bob");
  await bob.record(lesson({ patternId: "globex-lease", errorDescription: ERROR }));
  await bob.json("init", "--remote", github.url);

  // This session never says that it has stopped.
  const agent = conversation(bob);
  const told = [await agent.start(), await agent.fail("make migrate", ERROR)];
  await agent.succeed("ledger release");
  await agent.succeed("make migrate");
  const figures = {
    sessions: 1,
    shown: 1,
    repeats: { met: 1, told: 1 },
    cost: { bytes: Buffer.byteLength(told.join("")) },
  };
  const lessons = [
    { patternId: "globex-lease", told: { gone: 1, medianCalls: 2 }, finding: "too little data" },
  ];
  expect(await bob.json("report")).toMatchObject({ ...figures, lessons });

  const tomorrow = { env: daysAhead(1) };
  await bob.json("sync", tomorrow);
  await alice.json("sync", tomorrow);
  expect(await bob.json("report", tomorrow)).toMatchObject({ ...figures, lessons });
  expect(await alice.json("report", tomorrow)).toMatchObject({
    ...figures,
    lessons: [],
    people: [{ writer: "bob" }],
  });
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toContain("globex");
  expect((await alice.json("report", "--since", inDays(1), tomorrow)).sessions).toBe(0);

  await alice.json("config", "set", "trackSessions", "false");
  expect(await alice.text("report")).toMatch(/Counting is off[\s\S]*a day late/);
});

test("the report names a private project's lesson in that project alone", async ({ machine }) => {
  const client = { cwd: machine.folder("client") };
  await machine.json("config", "project", "local", client);
  await machine.record(lesson({ patternId: "globex-lease", errorDescription: ERROR }), client);
  await conversation(machine).fail("make migrate", ERROR);
  expect(await machine.text("report", client)).toContain("globex-lease");
  expect(await machine.json("report")).toMatchObject({ repeats: { met: 1 }, lessons: [] });
});

test("a failure leaves the list when a lesson quotes any line of it, or when it is dismissed", async ({
  machine,
}) => {
  const cause = "waiting for lease orders/primary held by worker quux since the last crash";
  const other = "error: the frobnicator has no flux capacitor";
  await machine.json("config", "set", "failThreshold", "2");
  for (const session of ["a", "b"]) {
    const agent = conversation(machine, "claude", session);
    await agent.fail("make migrate", `${cause}\n${ERROR}`);
    await agent.fail("make frobnicate", other);
  }
  const listed = async () => (await machine.json("report")).unlearned;
  expect((await listed()).map(({ error }) => error).sort()).toEqual([other, ERROR]);

  await machine.record(lesson({ errorDescription: cause }));
  const [{ id, error }, ...rest] = await listed();
  expect([error, rest]).toEqual([other, []]);
  await machine.json("curate", "dismiss", id);
  await conversation(machine, "claude", "c").fail("make frobnicate", other);
  expect(await listed()).toEqual([]);
  await machine.json("curate", "dismiss", id, "--undo");
  expect(await listed()).toMatchObject([{ id, sessions: 3 }]);
});

test("a skill's pull request shows what came of its lesson", async ({ world }) => {
  const { alice, repo } = await world.team({ lessons: passingTheGate() });
  const row = (calls) =>
    sessionRow(inDays(-2), {
      shown: ["stale-lockfile"],
      episodes: [{ patternId: "stale-lockfile", told: true, calls }],
    });
  await leaveUsage(alice, -2, { sessions: [1, 3, undefined].map(row) });
  await world.action();
  expect(repo.pulls[0].body).toMatch(
    /shown in 3 sessions.*went away in 2 of 3 sessions, after a median of 2 calls.*too little data/,
  );
});

test("the bot that opens local proposals is no teammate whose agents are silent", async ({ machine }) => {
  await machine.record(lesson());
  const override = "--min-cases 1 --min-scenes 1 --min-repeat 1 --override-reason trial".split(" ");
  await machine.json("propose", "draft", "stale-lockfile", ...override);
  await machine.json("release", "publish", "stale-lockfile");
  expect((await machine.json("report")).unheard).toHaveLength(1);
});
