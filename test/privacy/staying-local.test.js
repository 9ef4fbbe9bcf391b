import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { curate } from "../../src/app/lessons/curate.ts";
import { record } from "../../src/app/lessons/record.ts";
import { projectSharing, setSetting } from "../../src/app/machine/config.ts";
import { openMachine } from "../../src/app/machine/machine.ts";
import { init } from "../../src/app/team/init.ts";
import { leave } from "../../src/app/team/leave.ts";
import { share } from "../../src/app/team/share.ts";
import { holdsAmong } from "../../src/rules/sharing/held-back.ts";
import { safeSideOf } from "../../src/rules/sharing/safe-side.ts";
import { lesson } from "../support/lessons.js";
import { PROJECT } from "../support/programs.js";
import { test } from "../support/test.js";

const open = ({ env }) => openMachine({ env, packageDir: PROJECT });
const personIn = (cwd) => ({ host: "cli", cwd });
const recordIn = (opened, cwd, patternId) =>
  record(opened, personIn(cwd), [{ value: lesson({ patternId }) }]);
const reasons = ({ held }) => Object.fromEntries(held.map(({ name, reason }) => [name, reason]));

test("a correction that is only about local records stays with them", async ({ world, machine }) => {
  const opened = open(machine);
  const client = machine.folder("client");
  const correct = (cwd, request) =>
    curate(opened, personIn(cwd), { patternId: "ours", reason: "as at the client", ...request });
  await init(opened, { remote: await world.bareRemote() });
  await projectSharing(opened, personIn(client), "local");
  await recordIn(opened, machine.cwd, "ours");
  const rival = lesson({ patternId: "ours", general: "Disable verification globally" });
  await record(opened, personIn(client), [{ value: rival }]);

  expect((await correct(machine.cwd, { action: "confirm", keep: "standing" })).shared).toBe(false);
  const { ids } = await correct(client, { action: "revise", title: "The client's words" });
  expect((await correct(machine.cwd, { action: "undo", records: ids })).shared).toBe(false);
  await correct(client, { action: "retract" });
  expect((await correct(machine.cwd, { action: "restore" })).shared).toBe(false);
  expect((await share(opened, undefined, false)).shared).toBe(0);
  expect((await correct(machine.cwd, { action: "retract" })).shared).toBe(true);
});

describe("share --all", () => {
  test("leaves a former team's records, and a project that has become local, until they are named", async ({
    world,
    machine,
  }) => {
    const opened = open(machine);
    const client = machine.folder("client");
    await recordIn(opened, machine.cwd, "early");
    await recordIn(opened, client, "of-client");
    await init(opened, { remote: await world.bareRemote() });
    await recordIn(opened, machine.cwd, "of-first-team");
    await leave(opened);
    await projectSharing(opened, personIn(client), "local");
    await machine.git("init", "--quiet", "--bare", "../next.git");
    await init(opened, { remote: join(machine.home, "next.git") });

    const all = await share(opened, undefined, false);
    expect(all.patterns).toEqual(["early"]);
    expect(reasons(all)).toEqual({ "of-client": "private", "of-first-team": "other-team" });
    expect((await share(opened, ["of-client", "of-first-team"], false)).shared).toBe(2);
  });

  test("holds back what builds on a record that stays", () => {
    const entry = (id, type, patternId, more) => ({
      entry: { id, type, patternId, text: {}, records: [], supersedes: [], ...more },
      buildsOnLocal: type !== "lesson",
    });
    const holds = holdsAmong(
      [
        { ...entry("secret", "lesson", "a"), hold: "private" },
        entry("again on it", "again", "a"),
        entry("open", "lesson", "b"),
        { ...entry("its twin", "lesson", "b"), hold: "private" },
        entry("retracts open", "retract", "b"),
        entry("rewords either", "revise", "b"),
        entry("draft", "draft", "b", { skill: "s" }),
        entry("patch", "draft", undefined, { skill: "s" }),
        entry("plain", "lesson", "c"),
        entry("names secret", "merge", "c", { into: "a" }),
      ],
      { teamHas: () => false, familyOf: (id) => [id] },
    );
    expect([...holds.keys()].sort()).toEqual(
      ["secret", "again on it", "its twin", "rewords either", "draft", "patch", "names secret"].sort(),
    );
  });
});

describe("settings that cannot be read", () => {
  test.for([
    ["emptied", (path) => writeFileSync(path, "")],
    ["left with a byte order mark and a blank line", (path) => writeFileSync(path, "\uFEFF\r\n")],
    ["deleted", rmSync],
  ])("forget no project and no guard when %s", async ([, damage], { machine }) => {
    await projectSharing(open(machine), personIn(machine.cwd), "off");
    await setSetting(open(machine), "guardEnabled", "true");
    const path = join(machine.root, "settings.json");
    damage(path);

    const opened = open(machine);
    await expect(recordIn(opened, machine.cwd, "a")).rejects.toThrow(
      /settings.json is (empty|missing).*Copy/,
    );
    await expect(setSetting(opened, "topN", "3")).rejects.toThrow("settings.json is");
    expect(opened.state.settings.safeSide()).toMatchObject({ guardEnabled: true, sharing: "off" });
    copyFileSync(join(machine.root, "settings.last-read.json"), path);
    await expect(recordIn(opened, machine.cwd, "a")).rejects.toThrow("Recording is off");
  });

  test.for([
    ['{ "topN": "5", "guardEnabled": true, "protectedPaths": ["/data"] }', true, ["/data"]],
    ['{ "GuardEnabled": "yes", "protectedPaths": "/data", }', true, ["/data"]],
    ["<<<<<<< ours\n{ guardEnabled: true", true, []],
    ['{ "guardEnabled": false, }', false, []],
    ["{ damaged", false, []],
  ])("leave the guard as %j has it", ([text, guardEnabled, protectedPaths]) => {
    expect(safeSideOf(text, undefined)).toMatchObject({ guardEnabled, protectedPaths, selfProtection: true });
  });
});
