// What differs on Windows, tried on any system. The `portable` job of the CI workflow runs all of `npm test` there.
import { openSync, readdirSync, readFileSync } from "node:fs";
import * as fs from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, vi } from "vitest";
import { writeDurably } from "../../src/system/disk.ts";
import { lesson } from "../support/lessons.js";
import { test } from "../support/test.js";

vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });

const { platform } = process;
const denied = () => Object.assign(new Error("EPERM: operation not permitted"), { code: "EPERM" });

afterEach(() => {
  vi.resetAllMocks();
  Object.defineProperty(process, "platform", { value: platform });
});

test("a rename is tried again while a scanner holds the file", async ({ world }) => {
  fs.rename.mockRejectedValueOnce(denied()).mockRejectedValueOnce(denied());
  await writeDurably(join(world.dir, "file"), "new");
  expect(readFileSync(join(world.dir, "file"), "utf8")).toBe("new");
});

test("a rename that keeps failing leaves the old file and no other", async ({ world }) => {
  await writeDurably(join(world.dir, "file"), "old");
  fs.rename.mockRejectedValue(denied());
  await expect(writeDurably(join(world.dir, "file"), "new")).rejects.toThrow("EPERM");
  expect([readdirSync(world.dir), readFileSync(join(world.dir, "file"), "utf8")]).toEqual([["file"], "old"]);
});

test("a folder is not opened for flushing", async ({ world }) => {
  Object.defineProperty(process, "platform", { value: "win32" });
  await writeDurably(join(world.dir, "file"), "text");
  expect(openSync.mock.calls.map(([path]) => path)).toEqual([expect.stringMatching(/\.tmp$/)]);
});

test("a home folder with a Chinese name and a space works, and is recorded as ~", async ({ world }) => {
  const [machine, remote] = [world.machine("张 三", { user: "alice" }), await world.bareRemote()];
  await machine.json("init", "--remote", remote);
  await machine.record(lesson({ errorDescription: `cannot open ${join(machine.home, "项目")}` }));
  expect((await machine.json("sync")).pushed).toBe(1);
  expect((await machine.json("show", "stale-lockfile")).page).toMatch(
    /cannot open ~[\\/]项目[\s\S]*张 三 · lesson/,
  );
  expect((await machine.json("doctor")).ok).toBe(true);
});
