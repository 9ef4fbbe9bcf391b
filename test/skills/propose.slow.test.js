import { expect } from "vitest";
import { agains, lesson, passingTheGate, SKILL } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("the gate names each condition that is not met, and one session cannot meet it", async ({ machine }) => {
  await machine.record(Array(19).fill(lesson({ sessionId: "one" })));
  const reason = "19 lessons of 20 needed; 1 pattern of 3 needed; evidence from 1 session of 5 needed";
  expect(await machine.json("propose", "status")).toMatchObject({
    eligible: false,
    reason,
    records: 19,
    scenes: 1,
    maxRepeat: 1,
  });
  expect(await machine.attempt("propose", "draft")).toMatchObject({ exit: 1, deferredCount: 0 });
  expect((await machine.attempt("release", "publish", SKILL)).error).toContain("No draft");

  await machine.record(agains("stale-lockfile", 4));
  await machine.json("config", "set", "p2MinScenes", "1");
  expect(await machine.json("propose", "draft")).toMatchObject({
    proposal: { name: SKILL },
    deferredCount: 1,
  });
});

test("a project-only pattern becomes a skill of that project alone", async ({ machine }) => {
  await machine.record(passingTheGate({ transfer: "project-only" }));
  await machine.json("propose", "draft", "stale-lockfile");
  expect((await machine.json("skill", "show", SKILL)).files).toContain("PROJECTS.txt");
});

test("a person's own skill is drafted with its files, unless it hides something", async ({ machine }) => {
  await machine.record(passingTheGate());
  const main =
    "\ufeff---\r\nname: mine\r\ndescription: When npm ci fails\r\nlicense: MIT\r\n---\r\n\r\nRun scripts/check.sh.\r\n";
  const dir = writeFiles(machine.folder("skill"), {
    "skill.md": main,
    "scripts/check.sh": "npm ls\n",
    ".DS_Store": "",
  });
  const { proposal } = await machine.json("propose", "draft", "stale-lockfile", "--from", dir);
  expect(proposal.files).toEqual(["SKILL.md", "PURPOSE.md", "scripts/check.sh"]);
  expect(proposal.text).toMatch(
    /^---\nname: wikiskill-stale-lockfile\ndescription: "When npm ci fails"\nlicense: "MIT"\nmetadata:\n.*\n---\n\nRun scripts/,
  );

  expect(
    (await machine.attempt("propose", "draft", "stale-lockfile", "--instructions", "a <!-- b -->")).error,
  ).toContain("comment");
  expect((await machine.attempt("propose", "reset")).exit).toBe(1);
  expect((await machine.json("propose", "reset", "--yes")).deferredCount).toBe(0);
});

test("without a person at a terminal, nothing publishes a skill", async ({ machine }) => {
  await machine.record(passingTheGate());
  await machine.json("propose", "draft");
  expect((await machine.json("release", "publish", "stale-lockfile")).note).toContain("wikiskill review");
  expect((await machine.json("review", "--list")).proposals).toMatchObject([{ name: SKILL, venue: "local" }]);
  expect(await machine.attempt("review", SKILL, { input: "m\n" })).toMatchObject({
    exit: 1,
    error: expect.stringContaining("a person at a terminal"),
  });

  await machine.inStore("update-ref", "refs/heads/local", `refs/heads/wikiskill/skill/${SKILL}`);
  expect((await machine.json("sync")).withheld).toMatchObject([{ skill: SKILL }]);
  expect(machine.skills()).toEqual([]);
});
