// A marked string is put in every field of a random run of writes. It must reach nobody that it was not meant for.
import { describe, expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { daysAhead } from "../support/programs.js";
import { seeded } from "../support/random.js";
import { test } from "../support/test.js";

const MARK = "zebramark";
const TEXT_FIELDS = ["title", "rootCause", "general", "errorDescription", "when"];
const ERROR = "npm error the lockfile and the manifest disagree about a dependency";

const marked = (fields) => Object.fromEntries(fields.map((field) => [field, `${ERROR} ${MARK} ${field}`]));

function randomWrites(random, ids, transfer) {
  const whole = (patternId) => [
    "record",
    lesson({
      patternId,
      transfer,
      ...marked([...TEXT_FIELDS, "projectContext", "evidence", "details", "sessionId"]),
    }),
  ];
  const curate = (action, fields) => [
    "curate",
    { action, patternId: random.pick(ids), reason: MARK, ...fields },
  ];
  const kinds = [
    () => whole(random.pick(ids)),
    () => [
      "record",
      {
        patternId: random.pick(ids),
        again: true,
        ...marked(["errorDescription", "projectContext", "evidence"]),
      },
    ],
    () => curate("revise", marked([random.pick(TEXT_FIELDS)])),
    () => curate("retract"),
    () => curate("restore"),
    () => curate("merge", { into: random.pick(ids) }),
    () => ["curate", { action: random.pick(["helpful", "harmful"]), patternId: random.pick(ids) }],
  ];
  return [...ids.map(whole), ...Array.from({ length: 20 }, () => random.pick(kinds)())];
}

async function write(place, writes) {
  const { client, call } = await connectMcp(place);
  const replies = [];
  for (const [tool, values] of writes) replies.push(await call(tool, values));
  await client.close();
  expect(replies.filter(({ ok }) => ok).length).toBeGreaterThan(writes.length / 3);
}

async function everythingRead(machine, cwd) {
  const { client, call } = await connectMcp({ cwd, env: machine.env });
  const overrides = { minCases: 1, minScenes: 1, minRepeat: 1, overrideReason: "a trial" };
  const replies = [
    await call("hint", {}),
    await call("search", { query: `lockfile ${MARK}` }),
    await call("search", { error: `${ERROR} errorDescription` }),
    await call("search", { patternId: "stale-lockfile" }),
    await call("curate", { action: "duplicates" }),
    await call("propose", { action: "draft", patternId: "stale-lockfile", ...overrides }),
    await call("propose", { action: "read", name: "wikiskill-stale-lockfile" }),
  ];
  await client.close();
  return JSON.stringify(replies);
}

describe.concurrent.for([1, 2, 3])("seed %i", (seed) => {
  test("nothing from a local project is in any pushed object", async ({ world, machine }) => {
    const remote = await world.bareRemote();
    const cwd = machine.folder("private");
    await machine.json("init", "--remote", remote);
    await machine.record(lesson());
    await machine.json("config", "project", "local", { cwd });
    await write({ cwd, env: machine.env }, randomWrites(seeded(seed), ["stale-lockfile", `${MARK}-id`]));
    // What a shared project then builds on them must stay too.
    await everythingRead(machine, machine.cwd);
    await machine.attempt("release", "publish", "wikiskill-stale-lockfile");
    await machine.attempt("curate", "helpful", `${MARK}-id`);
    await machine.json("sync", { env: daysAhead(2) });

    const pushed = await machine.git("-C", remote, "cat-file", "--batch-all-objects", "--batch");
    expect(pushed).toContain("npm ci rejects the lockfile");
    expect(pushed).not.toContain(MARK);
    expect(await machine.everythingStored()).toContain(MARK);
  });

  test("nothing about a project-only lesson is read in another project", async ({ machine }) => {
    const cwd = machine.folder("other");
    await write(machine, randomWrites(seeded(seed), ["stale-lockfile", `${MARK}-id`], "project-only"));
    await machine.record(lesson({ errorDescription: ERROR }), { cwd });

    const read = await everythingRead(machine, cwd);
    expect(read).toContain("npm ci rejects the lockfile");
    expect(read).not.toContain(MARK);
  });
});
