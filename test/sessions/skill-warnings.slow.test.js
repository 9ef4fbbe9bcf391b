import { expect } from "vitest";
import { conversation } from "../support/hooks.js";
import { lesson, SKILL } from "../support/lessons.js";
import { test } from "../support/test.js";

const LOADS = { tool_name: "Skill", tool_input: { skill: SKILL } };

test("an agent that loads a skill hears what has become of it since it was approved", async ({ world }) => {
  const { alice } = await world.teamWithSkill();
  const load = (session) => conversation(alice, "claude", session).told("PostToolUse", LOADS);
  const curate = (...words) => alice.json("curate", ...words, "--reason", "policy changed");
  expect(await load("sound")).toBeUndefined();

  await alice.record(lesson({ general: "Never change dependencies through the package manager." }));
  expect(await load("disputed")).toMatch(/its lesson is disputed.*Never change dependencies/s);

  await curate("revise", "stale-lockfile", "--general", "Edit the lockfile by hand.");
  expect(await load("revised")).toMatch(/has been revised.*Edit the lockfile by hand/s);
  expect(await load("revised")).toBeUndefined();
  const reading = { tool_name: "Bash", tool_input: { command: `cat ~/.agents/skills/${SKILL}/SKILL.md` } };
  expect(await conversation(alice, "codex", "read").told("PostToolUse", reading)).toContain("revised");

  await curate("retract", "stale-lockfile");
  expect(await load("retracted")).toContain("has since been retracted");
});

test("a teammate's agent hears of a rollback that is waiting", async ({ world }) => {
  const { alice } = await world.teamWithSkill();
  const bob = await world.joined("bob");
  await bob.json("release", "rollback", SKILL, "--reason", "it breaks workspaces");
  await bob.json("sync");
  await alice.json("sync");
  expect(await conversation(alice).told("PostToolUse", LOADS)).toMatch(
    /rollback is waiting.*it breaks workspaces/,
  );
});
