import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { daysAhead, succeed } from "../support/programs.js";
import { atTerminal } from "../support/terminal.js";
import { test } from "../support/test.js";

const SECRET = "the-vault-opens-to-marmalade";
const LEAK = lesson({ patternId: "leak", rootCause: `It needs ${SECRET}.` });

/** Ten minutes pass, and the machine syncs. */
async function syncLater(machine) {
  const objects = join(machine.root, "repo.git", "objects");
  const then = Date.now() / 1000 - 600;
  for (const path of readdirSync(objects, { recursive: true })) utimesSync(join(objects, path), then, then);
  await machine.json("sync", { env: daysAhead(0.01) });
}

test("after a purge and its printed steps, no machine brings the record back or keeps it", async ({
  world,
}) => {
  const { github, repo, alice } = await world.teamWithSkill();
  const [bob, sleeper] = [await world.joined("bob"), await world.joined("sleeper", { user: "bob" })];
  const tokenless = await world.joined("tokenless", { user: "bob", token: null });
  const ids = [];
  for (const machine of [bob, tokenless]) {
    ids.push((await machine.record(LEAK)).id);
    github.disturb(/POST .*git-receive-pack/, { status: 502, late: true, times: 1 });
    expect((await machine.attempt("sync")).ok).toBe(false);
  }
  await world.action();
  await Promise.all([alice.json("sync"), sleeper.json("sync")]);

  const { rewrite, url } = await alice.json("purge", ...ids);
  await alice.json("sync");
  expect([url, await alice.found("marmalade")]).toEqual([expect.stringContaining("/pull/2"), ["leak"]]);
  repo.merge(repo.pulls[1], USERS.alice);
  await world.action();
  for (const command of rewrite) await succeed("sh", ["-c", command], alice);

  const { id: later } = await bob.record(lesson({ patternId: "later" }));
  for (const machine of [tokenless, bob, sleeper, alice]) await machine.json("sync", "--restore");
  await world.action();
  expect(repo.git("log", "-p", "--branches")).not.toContain(SECRET);
  expect(repo.files("knowledge/raw").join()).toContain(later);
  expect(repo.read("knowledge/index.md")).toContain("stale-lockfile");

  for (const machine of [bob, sleeper, alice, await world.joined("newcomer", { user: "bob" })]) {
    await syncLater(machine);
    expect(await machine.json("status")).toMatchObject({ installed: [SKILL], vanished: 0, warnings: [] });
    expect(await machine.everythingStored()).not.toContain(SECRET);
  }
  // With no token it cannot tell whether a reviewer agreed, so it keeps the records and never pushes them.
  expect((await tokenless.json("status")).vanished).toBe(2);
});

test("a record that never left the machine is erased once a person agrees, and all else stays", async ({
  machine,
}) => {
  await machine.record(passingTheGate());
  const { id } = await machine.record(LEAK);
  await machine.record([lesson({ patternId: "a" }), lesson({ patternId: "b" })]);
  await machine.json("compile");
  await atTerminal(machine, ["review"], ["m"]);
  expect((await machine.json("purge", id)).steps.join()).toContain("wikiskill review");
  expect(await machine.found("marmalade")).toEqual(["leak"]);

  await atTerminal(machine, ["review"], ["m"]);
  await syncLater(machine);
  expect(await machine.everythingStored()).not.toContain(SECRET);
  expect(await machine.json("status")).toMatchObject({ records: 25, installed: [SKILL] });
  await machine.json("skill", "disable", SKILL);
  expect((await machine.json("skill", "enable", SKILL)).installed).toEqual([SKILL]);
  expect([(await machine.json("audit")).tampered, (await machine.json("doctor")).ok]).toEqual([[], true]);
});
