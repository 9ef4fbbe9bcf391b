import { expect, onTestFinished, vi } from "vitest";
import { USERS } from "../github/server.js";
import { lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

async function connect(machine) {
  const connection = await connectMcp(machine);
  onTestFinished(() => connection.client.close());
  return connection;
}

const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 200 });

test("the official client goes from record to merge and revert, with no sync of its own", async ({
  world,
}) => {
  const { repo, alice } = await world.team();
  await alice.json("config", "set", "syncSeconds", "1");
  const { client, call } = await connect(alice);
  for (const value of passingTheGate()) expect((await call("record", value)).ok).toBe(true);
  expect(await call("propose", { action: "draft", instructions: "Written by an agent." })).toMatchObject({
    eligible: true,
    proposal: { name: SKILL },
  });

  const publish = { action: "publish", name: "stale-lockfile" };
  expect(await call("release", { ...publish, approvalToken: "please" })).toMatchObject({ dryRun: true });
  expect(await call("release", { ...publish, approvalToken: "USER-APPROVED" })).toMatchObject({
    dryRun: false,
    publishedName: SKILL,
  });
  await eventually(() => expect(repo.files("knowledge/ledger")).toHaveLength(2));
  await world.action();
  expect(alice.skills()).toEqual([]);

  repo.merge(repo.pulls[0], USERS.alice);
  await eventually(() => expect(alice.skillText(SKILL)).toContain("Written by an agent."));
  const bob = await world.joined("bob");
  expect(await call("release", { action: "rollback", name: SKILL, confirm: true })).toMatchObject({
    removed: true,
  });
  await eventually(() => expect(repo.git("log", "--format=%s")).toContain("Ask to roll back"));
  await client.close();

  await bob.json("config", "set", "syncSeconds", "1");
  await connect(bob);
  await world.action();
  expect(bob.skills()).toEqual([SKILL]);
  repo.merge(repo.pulls[1], USERS.alice);
  await eventually(() => expect(bob.skills()).toEqual([]));
});

test("one process is one session, briefed in its instructions and its hint", async ({ machine }) => {
  await machine.record(lesson({ errorDescription: "npm error lockfile out of sync" }));
  const { client, call } = await connect(machine);
  const { text } = await machine.json("brief");
  expect(client.getInstructions()).toContain(text);
  expect((await call("hint")).text).toBe(text);

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name.replace("wikiskill_", ""))).toEqual([
    "record",
    "hint",
    "search",
    "curate",
    "propose",
    "release",
  ]);
  expect(JSON.stringify(tools).length).toBeLessThan(8000);

  const again = { patternId: "stale-lockfile", again: true };
  await Promise.all(Array.from({ length: 20 }, () => call("record", again)));
  expect(await call("record", { ...again, sessionId: "another" })).toMatchObject({
    occurrences: 22,
    evidence: 3,
  });
  await call("curate", {
    action: "revise",
    patternId: "stale-lockfile",
    general: "Revised.",
    reason: "clearer",
  });
  expect((await call("search", { error: "npm error lockfile out of sync" })).results).toMatchObject([
    { general: "Revised." },
  ]);
  expect((await call("search", { patternId: "stale-lockfile" })).page).toContain(
    "had been shown this lesson",
  );
  expect(await call("search", { query: "lockfile" })).toEqual(await machine.json("search", "lockfile"));
  expect(await client.callTool({ name: "wikiskill_record", arguments: { patternId: 7 } })).toMatchObject({
    isError: true,
    structuredContent: { ok: false },
  });

  await client.close();
  expect(await machine.inStore("rev-list", "--count", "--grep=^Record:", "HEAD")).toBe("23");
});

test("a finished day's receipts become one file for the machine, and a local project's stay here", async ({
  world,
}) => {
  const { repo, alice } = await world.team();
  const receipt = (day, skill = SKILL) =>
    JSON.stringify({ receipts: [{ at: `${day}T08:00:00Z`, skill, via: "skill-load" }] });
  writeFiles(alice.root, {
    "journal/usage/2026-01-05.shared/a.json": receipt("2026-01-05"),
    "journal/usage/2026-01-05.shared/b.json": receipt("2026-01-05"),
    "journal/usage/2026-01-05.local/c.json": receipt("2026-01-05", "private-skill"),
    "journal/usage/2999-01-01.shared/d.json": receipt("2999-01-01"),
  });
  await alice.json("sync");
  await alice.json("sync");
  const files = repo.files("knowledge/usage");
  expect(files).toEqual([expect.stringContaining("usage/2026/01/05/")]);
  expect(JSON.parse(repo.read(files[0])).receipts.map(({ skill }) => skill)).toEqual([SKILL, SKILL]);
  expect((await alice.json("release", "receipts", "stale-lockfile")).hits).toBe(3);
});
