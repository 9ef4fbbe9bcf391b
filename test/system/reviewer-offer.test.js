import { expect } from "vitest";
import { atTerminal } from "../support/terminal.js";
import { test } from "../support/test.js";

test("setup offers the reviewer at a terminal, with its cost, and only a yes switches it on", async ({
  machine,
}) => {
  const agents = async () => (await machine.json("reviewer")).agents;
  expect((await machine.run("setup", "claude")).stderr).not.toContain("reviewer");

  const { screen } = await atTerminal(machine, ["setup", "claude", "cursor"], [""]);
  expect(screen).toMatch(/about [\d,]+ tokens a review, and at most 10 reviews a day.*on in claude\? /s);
  expect(await agents()).toEqual([]);

  await atTerminal(machine, ["setup", "claude"], ["Y"]);
  expect(await agents()).toEqual(["claude"]);
  expect((await machine.json("config", "get", "reviewEnabled")).value).toBe(false);
});
