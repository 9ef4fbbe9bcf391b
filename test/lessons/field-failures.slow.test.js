// Faults that users of similar tools reported. docs/testing.md says where the others are tested.
import { appendFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { failureKinds, lesson, lessonOf, SKILL, skillFile } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("with a diverged store and no terminal, an agent starts and records", async ({ world, machine }) => {
  const remote = await world.bareRemote();
  const bob = world.machine("bob");
  for (const each of [machine, bob]) {
    await each.json("init", "--remote", remote);
    await each.record(lesson());
    await each.json("compile");
  }
  await bob.json("sync");
  const { client, call } = await connectMcp(machine);
  expect((await call("record", lesson())).ok).toBe(true);
  await client.close();
  await machine.json("sync");
  expect((await bob.json("sync")).pulled).toBe(2);
});

test("in a full briefing, a revised lesson shows its correction alone", async ({ machine }) => {
  await machine.record(
    failureKinds().map((kind, n) => ({
      ...lessonOf(kind),
      patternId: `p-${n}`,
      general: `Wrong advice ${n}.`,
    })),
  );
  const [first] = (await machine.json("brief")).patternIds;
  await machine.json("curate", "revise", first, "--general", "Right advice.", "--reason", "it was wrong");
  const { text, patternIds } = await machine.json("brief");
  expect([patternIds.length, patternIds[0], text.includes("Right advice.")]).toEqual([8, first, true]);
  expect(text).not.toContain(`Wrong advice ${first.slice(2)}.`);
});

test("one session that records a lesson 50 times is one piece of evidence", async ({ machine }) => {
  expect(await machine.record(Array(50).fill(lesson({ sessionId: "one" })))).toMatchObject({
    occurrences: 50,
    evidence: 1,
  });
});

test("skills that a person wrote or edited are unchanged by every tool and the Action", async ({ world }) => {
  const { alice, repo, github } = await world.teamWithSkill();
  writeFiles(alice.skillDir, { "mine/SKILL.md": skillFile("mine") });
  cpSync(join(alice.skillDir, SKILL), join(alice.skillDir, "my-copy"), { recursive: true });
  appendFileSync(join(alice.skillDir, SKILL, "SKILL.md"), "My own addition.\n");
  await alice.edit(github.url, { "skills/ours/SKILL.md": skillFile("ours") });
  const everything = () => [
    ...alice.skills().map((name) => readFileSync(join(alice.skillDir, name, "SKILL.md"), "utf8")),
    repo.git("rev-parse", "main:skills"),
  ];
  const before = everything();

  const { client, call } = await connectMcp(alice);
  await call("record", lesson());
  await call("curate", { action: "revise", patternId: "stale-lockfile", general: "New.", reason: "because" });
  for (const name of ["mine", "my-copy", "ours", SKILL]) {
    await call("propose", { action: "draft", patternId: "stale-lockfile", name });
    await call("release", { action: "publish", name, confirm: true });
  }
  for (const name of ["mine", "my-copy"]) await call("release", { action: "rollback", name, confirm: true });
  await client.close();
  await alice.json("sync");
  await world.action();
  await alice.json("sync");
  expect(everything()).toEqual(before);
});
