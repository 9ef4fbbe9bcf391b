import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { entryPath, parseEntry } from "../../src/model/entries.ts";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { stored } from "../support/records.js";
import { test } from "../support/test.js";

test.for([
  [{ type: "prophecy" }, "value"],
  [{ kind: "hunch" }, "value"],
  [{ format: 2 }, "format"],
  [{ kind: "hunch", title: 3 }, undefined],
  [{ type: "prophecy", id: "nonsense" }, undefined],
  [{ type: undefined }, undefined],
])("a record with %j is newer by its %s", ([change, newer]) => {
  const record = stored("lesson");
  const parsed = parseEntry({
    path: entryPath(record),
    bytes: Buffer.from(JSON.stringify({ ...record, ...change })),
  });
  expect(parsed).toHaveProperty("reason");
  expect(parsed.newer).toBe(newer);
});

test("a record of an unknown type is reported as newer, kept, and passed on", async ({ world, machine }) => {
  const url = await world.bareRemote();
  await machine.json("init", "--remote", url);
  const record = stored("lesson");
  const path = entryPath(record);
  await machine.edit(url, { [path]: JSON.stringify({ ...record, type: "prophecy" }) });
  expect((await machine.json("sync")).warnings).toEqual([expect.stringContaining("newer WikiSkill")]);
  const check = (await machine.json("doctor")).checks.find(({ name }) => name === "records");
  expect(check.fix).toContain("kept and passed on");
  expect(check.fix).not.toContain("delete");

  await machine.edit(url, (git) => git("rm", "--quiet", path));
  expect(await machine.json("sync")).toMatchObject({ vanished: 1 });
  await machine.json("sync", "--restore");
  expect(await machine.git("--git-dir", url, "show", `main:${path}`)).toContain("prophecy");
});

test("what a newer program left in the journal keeps its keys, or waits for that program", async ({
  world,
  machine,
}) => {
  await machine.record(lesson());
  const known = { ...stored("lesson"), mood: "hopeful" };
  const batch = (entry) =>
    JSON.stringify({ author: { name: "alice", email: "" }, entries: { local: [entry], shared: [] } });
  writeFiles(join(machine.root, "journal"), {
    "1.json": batch(known),
    "2.json": batch({ ...stored("lesson"), type: "prophecy" }),
  });
  expect(await machine.json("doctor", "--repair")).toMatchObject({ ok: true, repairs: [] });
  expect(existsSync(join(machine.root, "journal", "2.json"))).toBe(true);
  await machine.json("init", "--remote", await world.bareRemote());
  await machine.json("share", "--all");
  expect(await machine.inStore("show", `shared:${entryPath(known)}`)).toContain("hopeful");
});
