import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect } from "vitest";
import { entryPath } from "../../src/model/entries.ts";
import { agains, lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { stored } from "../support/records.js";
import { test } from "../support/test.js";

async function pair(world) {
  const remote = await world.bareRemote();
  const [alice, bob] = [world.machine("alice"), world.machine("bob")];
  for (const machine of [alice, bob]) await machine.json("init", "--remote", remote);
  const inRemote = (...args) => alice.git("--git-dir", remote, ...args);
  const recordFiles = async () =>
    (await inRemote("ls-tree", "-r", "--name-only", "main", "knowledge/raw")).split("\n").filter(Boolean);
  return { remote, alice, bob, inRemote, recordFiles };
}

test("machines that record apart and sync at once end with everything, a commit a record", async ({
  world,
}) => {
  const { alice, bob, inRemote, remote } = await pair(world);
  for (const n of [1, 2])
    await Promise.all([
      alice.record(lesson({ patternId: `a${n}` })),
      bob.record(lesson({ patternId: `b${n}` })),
    ]);
  expect((await alice.json("status")).pending).toBe(2);
  expect(await Promise.all([alice.json("sync"), bob.json("sync")])).toMatchObject([
    { pushed: 2 },
    { pushed: 2 },
  ]);
  for (const machine of [alice, bob]) {
    await machine.json("sync");
    expect(await machine.json("status")).toMatchObject({ records: 4, pending: 0 });
  }
  expect((await inRemote("log", "--grep=^Record:", "--format=%an %s")).split("\n").sort()).toEqual([
    "alice Record a1",
    "alice Record a2",
    "bob Record b1",
    "bob Record b2",
  ]);
  expect(await inRemote("rev-list", "--merges", "main")).toBe("");

  // Without GitHub there is no Action, so the machines compile.
  await alice.git("clone", "--quiet", remote, "clone");
  expect(await alice.json("compile", "--check", "--dir", "clone")).toMatchObject({ records: 4, changed: 0 });
});

test("what is local reaches no object on the remote until it is shared", async ({ world }) => {
  const remote = await world.bareRemote();
  const alice = world.machine("alice");
  const client = { cwd: alice.folder("client") };
  const override = ["--min-cases", "1", "--min-scenes", "1", "--min-repeat", "1"];
  const remoteText = () => alice.git("--git-dir", remote, "cat-file", "--batch-all-objects", "--batch");

  await alice.record(lesson({ patternId: "canary-early", title: "Before joining" }));
  expect((await alice.json("init", "--remote", remote)).notice).toMatch(
    /as alice <alice@example.invalid>.*1 earlier record/,
  );
  await alice.json("config", "project", "local", client);
  await alice.record(lesson({ general: "Ask Canary Corp." }), client);
  await alice.record([lesson(), ...agains("canary-early", 1)]);
  await alice.json("curate", "revise", "canary-early", "--title", "Revised", "--reason", "x");
  await alice.json("curate", "revise", "stale-lockfile", "--when", "At Canary Corp", "--reason", "x", client);
  for (const id of ["canary-early", "stale-lockfile"]) {
    await alice.json("propose", "draft", id, ...override);
    await alice.json("release", "publish", id);
  }
  await alice.json("compile");
  await alice.json("sync");
  expect(await remoteText()).toContain("wikiskill-stale-lockfile");
  expect(await remoteText()).not.toMatch(/canary/i);
  expect((await alice.json("show", "stale-lockfile")).page).toContain("Canary Corp");

  expect(await alice.json("share", "--all", "--dry-run")).toMatchObject({ shared: 3 });
  expect(await alice.json("share", "canary-early")).toMatchObject({ shared: 3, drafts: 1 });
  expect((await alice.json("sync")).pushed).toBe(3);
  expect(await remoteText()).toContain("Before joining");
  expect(await remoteText()).not.toContain("Canary Corp");
  expect(await alice.json("status")).toMatchObject({ records: 6, local: 2 });
  expect((await alice.json("audit")).tampered).toEqual([]);
});

test("records that vanish from the remote are kept and reported, until restored or let go", async ({
  world,
}) => {
  const { remote, alice, bob, recordFiles } = await pair(world);
  await alice.record([lesson({ patternId: "one" }), lesson({ patternId: "two" })]);
  for (const machine of [alice, bob]) await machine.json("sync");
  await bob.edit(remote, async (git, dir) => {
    await git("checkout", "--quiet", "--orphan", "rewritten");
    rmSync(join(dir, "knowledge", "raw"), { recursive: true });
  });

  await alice.record(lesson({ patternId: "three" }));
  expect(await alice.json("sync")).toMatchObject({
    pushed: 1,
    vanished: 2,
    warnings: [expect.stringContaining("sync --restore")],
  });
  expect(await recordFiles()).toHaveLength(1);
  expect(await alice.found("lockfile")).toHaveLength(3);
  expect((await alice.json("audit")).tampered).toMatchObject([{ change: "deleted" }, { change: "deleted" }]);

  expect(await bob.json("sync", "--accept")).toMatchObject({ vanished: 0, pushed: 0 });
  expect(await bob.found("lockfile")).toEqual(["three"]);
  expect(await alice.json("sync", "--restore")).toMatchObject({ pushed: 2, vanished: 0 });
  expect(await recordFiles()).toHaveLength(3);
});

test("audit names who edited or deleted a record, and a restore mends both", async ({ world }) => {
  const { remote, alice, bob, recordFiles, inRemote } = await pair(world);
  await alice.record([lesson({ patternId: "one" }), lesson({ patternId: "two" })]);
  await alice.json("sync");
  const [edited, deleted] = await recordFiles();
  const original = await inRemote("rev-parse", "main:knowledge/raw");
  await bob.edit(remote, async (git, dir) => {
    writeFiles(dir, { [edited]: "<<<<<<< HEAD" });
    await git("rm", "--quiet", deleted);
  });
  await alice.json("sync");
  expect((await alice.json("audit")).tampered).toMatchObject([
    { path: edited, change: "edited", actor: "bob" },
    { path: deleted, change: "deleted", actor: "bob" },
  ]);
  await alice.json("sync", "--restore");
  expect(await inRemote("rev-parse", "main:knowledge/raw")).toBe(original);
});

test("a push whose reply is lost is not made twice", async ({ world }) => {
  const { github, repo, alice } = await world.team();
  await alice.record(lesson());
  github.disturb(/^POST .*git-receive-pack/, { status: 502, late: true, times: 1 });
  expect((await alice.attempt("sync")).exit).toBe(1);
  expect((await alice.json("search", "lockfile")).warnings.join()).toMatch(/as of .*last sync failed/);
  expect(await alice.json("sync")).toMatchObject({ pushed: 0, warnings: [] });
  expect(repo.git("log", "--grep=^Record:", "--format=%s")).toBe("Record stale-lockfile");
});

test("a remote that hangs is given up on, and its password is not printed", async ({ machine }) => {
  const silent = createServer((socket) => socket.on("error", () => {}).resume());
  await new Promise((resolve) => silent.listen(0, "127.0.0.1", resolve));
  await machine.json("config", "set", "networkTimeoutSeconds", "1");
  const { code, stderr } = await machine.run(
    "init",
    "--remote",
    `http://alice:hunter2@127.0.0.1:${silent.address().port}/x.git`,
  );
  await new Promise((resolve) => silent.close(resolve));
  expect([code, stderr]).toEqual([1, expect.stringContaining("silent for 1 s")]);
  expect(stderr).not.toContain("hunter2");
  expect((await machine.json("status")).remote).toBeUndefined();
});

test("the user's git set-up cannot redirect or block our commits", async ({ world }) => {
  const { alice, repo } = await world.team();
  const hooks = alice.folder("hooks");
  for (const hook of ["pre-push", "reference-transaction"])
    writeFileSync(join(hooks, hook), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  for (const setting of [
    ["core.hooksPath", hooks],
    ["commit.gpgSign", "true"],
    ["push.gpgSign", "true"],
    ["core.autocrlf", "true"],
  ]) {
    await alice.git("config", "--global", ...setting);
  }
  const elsewhere = alice.folder("elsewhere");
  Object.assign(alice.env, { GIT_OBJECT_DIRECTORY: elsewhere, GIT_NAMESPACE: "other" });
  await alice.record(lesson());
  await alice.json("sync");
  expect([repo.files("knowledge/raw").length, readdirSync(elsewhere)]).toEqual([1, []]);
});

test("a local project stays local in its subfolders, when it gains a remote, and for what is imported in it", async ({
  machine,
  world,
}) => {
  await machine.json("init", "--remote", await world.bareRemote());
  await machine.json("config", "project", "local");
  await machine.record(lesson(), { cwd: machine.folder("project/src") });
  await machine.git("init");
  await machine.git("remote", "add", "origin", "ssh://127.0.0.1:1/client.git");
  await machine.record(lesson());
  expect(
    (await machine.json("import", writeFiles(machine.folder("downloads"), { "a.md": "# A note" }))).shared,
  ).toBe(0);
  expect(await machine.json("sync")).toMatchObject({ pushed: 0 });
});

test("a record is not pushed while its purge waits, nor is the rewording of a local one", async ({
  world,
}) => {
  const bob = world.machine("bob");
  const { id: early } = await bob.record(lesson({ rootCause: "Globex set it up so." }));
  const { github, repo } = await world.team({ lessons: lesson() });
  await bob.json("init", "--remote", github.url);
  await bob.json(
    "curate",
    "revise",
    "stale-lockfile",
    "--root-cause",
    "Globex set it up.",
    "--reason",
    "typo",
  );
  await bob.json("purge", (await bob.record(lesson({ patternId: "slip", title: "Globex" }))).id, early);
  expect((await bob.json("sync")).pushed).toBe(0);
  expect(repo.git("log", "-p", "--all")).not.toContain("Globex");
  expect((await bob.json("share", "--all", "--dry-run")).shared).toBe(1);
});

test("in a large team a machine spaces its background pushes, but a person's sync goes at once", async ({
  world,
  machine,
}) => {
  const remote = await world.bareRemote();
  await machine.json("init", "--remote", remote);
  const records = Array.from({ length: 20 }, (_, n) =>
    stored("lesson", { writer: `writer-${n}`, at: new Date().toISOString() }),
  );
  await machine.edit(
    remote,
    Object.fromEntries(records.map((record) => [entryPath(record), JSON.stringify(record)])),
  );
  await machine.json("sync");
  const { client, call } = await connectMcp(machine);
  await call("record", lesson());
  await client.close();
  expect((await machine.json("sync")).pushed).toBe(1);
});
