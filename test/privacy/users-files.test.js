import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { textFile } from "../../src/rules/skills/files.ts";
import { ExportFolder } from "../../src/store/records/export-folder.ts";
import { sweep } from "../../src/store/repair.ts";
import { SkillDir } from "../../src/store/skills/installed-skills.ts";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

/** Every file in a folder, with its text. */
const contentsOf = (dir) =>
  Object.fromEntries(
    readdirSync(dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.name !== ".wikiskill-export")
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path.slice(dir.length + 1).replaceAll("\\", "/"), readFileSync(path, "utf8")]),
  );

describe("an export", () => {
  const exportTo = async (dir, files) =>
    (await ExportFolder.open(dir)).update(Object.entries(files).map(([path, text]) => textFile(path, text)));

  test("replaces and removes only what an export wrote, and nobody changed", async ({ machine }) => {
    const dir = machine.folder("out");
    await exportTo(dir, { "skills/a/x": "1", "skills/b/x": "1", "skills/c/x": "1", "skills/d/x": "1" });
    writeFiles(dir, {
      "skills/c/x": "edited",
      "skills/d/x": "edited",
      "skills/e/x": "mine",
      "knowledge/index.md": "mine",
    });
    symlinkSync(machine.cwd, join(dir, "skills", "f"), "junction");

    const blocked = await exportTo(dir, {
      "skills/a/x": "2",
      "skills/c/x": "2",
      "skills/e/x": "2",
      "skills/f/x": "2",
    });
    expect(blocked).toEqual(["skills/c/x", "skills/e/x", "skills/f/x"]);
    expect(contentsOf(dir)).toEqual({
      "skills/a/x": "2",
      "skills/c/x": "edited",
      "skills/d/x": "edited",
      "skills/e/x": "mine",
      "knowledge/index.md": "mine",
    });
    expect([existsSync(join(dir, "skills", "b")), readdirSync(machine.cwd)]).toEqual([false, []]);
  });

  test("takes over one of 0.1.0, whose mark lists nothing", async ({ machine }) => {
    const old = {
      ".wikiskill-export": "",
      "knowledge/index.md": "1",
      "knowledge/stats.md": "1",
      "knowledge/todo.md": "mine",
    };
    const dir = writeFiles(machine.folder("out"), old);
    await exportTo(dir, { "knowledge/index.md": "2" });
    expect(contentsOf(dir)).toEqual({ "knowledge/index.md": "2", "knowledge/todo.md": "mine" });
  });

  test("from a store that was lost leaves the backup as it is, and fails", async ({ machine }) => {
    const dir = machine.folder("out");
    await machine.record(lesson());
    await machine.json("export", dir);
    const backup = contentsOf(dir);
    expect(
      await machine.attempt("export", dir, { env: { WIKISKILL_HOME: machine.folder("new") } }),
    ).toMatchObject({
      exit: 1,
      error: expect.stringContaining("holds 1 record that this machine lacks"),
    });
    expect(contentsOf(dir)).toEqual(backup);
  });
});

describe("a skill", () => {
  const install = (dir, tree = "first") =>
    dir.install([textFile("SKILL.md", tree)], { skill: "invoices", tree, venue: "local" });
  const withdraw = (dir) => dir.withdraw(dir.find("invoices"));
  const placeIn = ([note]) => /is (?:now )?in (.+)\.$/.exec(note)[1];

  test("that was adopted gives each folder its own original back, whatever versions came between", async ({
    machine,
  }) => {
    const dirs = ["north", "south"].map((name) => new SkillDir(machine.folder(name), machine.root));
    const ownOf = ({ path }) => ({ "invoices/SKILL.md": "mine", "invoices/.env": path });
    for (const dir of dirs) {
      writeFiles(dir.path, ownOf(dir));
      expect(await install(dir)).toEqual([expect.stringContaining("adopted-skills")]);
      expect(await install(dir, "second")).toEqual([]);
    }
    for (const dir of dirs) {
      expect(await withdraw(dir)).toEqual([expect.stringContaining("is back in")]);
      expect(contentsOf(dir.path)).toEqual(ownOf(dir));
    }
  });

  test("that was a link to the user's own folder is a link again", async ({ machine }) => {
    const dir = new SkillDir(machine.folder("skills"), machine.root);
    const own = writeFiles(machine.folder("dotfiles"), { "SKILL.md": "mine" });
    symlinkSync(own, join(dir.path, "invoices"), "junction");
    const target = readlinkSync(join(dir.path, "invoices"));
    await install(dir);
    await withdraw(dir);
    expect([readlinkSync(join(dir.path, "invoices")), contentsOf(own)]).toEqual([
      target,
      { "SKILL.md": "mine" },
    ]);
  });

  test("that 0.1.0 adopted says where the original is", async ({ machine }) => {
    const dir = new SkillDir(machine.folder("skills"), machine.root);
    await install(dir);
    writeFiles(machine.root, { "adopted-skills/invoices/SKILL.md": "mine" });
    expect(contentsOf(placeIn(await withdraw(dir)))).toEqual({ "SKILL.md": "mine" });
  });

  test("to which a hidden file was added is saved before the next version replaces it", async ({
    machine,
  }) => {
    const dir = new SkillDir(machine.folder("skills"), machine.root);
    await install(dir);
    writeFiles(dir.path, { "invoices/.env": "REGION=north" });
    expect(contentsOf(placeIn(await install(dir, "second")))).toMatchObject({ ".env": "REGION=north" });
  });
});

test("a repair clears away only what WikiSkill left in the store's folder", async ({ machine }) => {
  const mine = { "new-design/plan.md": "mine", "notes.tmp": "mine" };
  const root = writeFiles(machine.folder("store"), {
    ...mine,
    "new-a1B2c3/HEAD": "",
    "0123456789abcdef.tmp": "",
  });
  mkdirSync(join(root, "journal"));
  for (const name of readdirSync(root)) utimesSync(join(root, name), 0, 0);
  expect([await sweep(root), contentsOf(root)]).toEqual([2, mine]);
});
