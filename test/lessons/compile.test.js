import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .filter((path) => /\.(md|json)$/.test(path))
    .map((path) => join(dir, path));

async function checkout(machine) {
  const dir = machine.folder("experience");
  await machine.json("record", "--dir", dir, "-", { input: JSON.stringify(lesson()) });
  return dir;
}

test("the store compiles once, and then has nothing to commit", async ({ machine }) => {
  await machine.record(lesson());
  expect(await machine.attempt("compile", "--check")).toMatchObject({ exit: 1, changed: 6 });
  await machine.json("compile");
  const head = await machine.inStore("rev-parse", "HEAD");
  expect((await machine.json("compile")).changed).toBe(0);
  expect(await machine.inStore("rev-parse", "HEAD")).toBe(head);
  expect(await machine.inStore("show", "HEAD:knowledge/index.md")).toContain("npm ci rejects the lockfile");
});

test("a checkout compiles to the same bytes in any locale, time zone and line ends", async ({ machine }) => {
  const dir = await checkout(machine);
  await machine.json("compile", "--dir", dir, { env: { TZ: "Pacific/Kiritimati", LC_ALL: "tr_TR.UTF-8" } });
  for (const file of filesIn(dir))
    writeFileSync(file, `\ufeff${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}`);
  expect(
    await machine.json("compile", "--check", "--dir", dir, { env: { TZ: "Pacific/Pago_Pago", LC_ALL: "C" } }),
  ).toMatchObject({ changed: 0, skipped: [] });
  expect(existsSync(machine.root)).toBe(false);
});

test("a bad record is named and skipped, a stale page goes, and a person's file stays", async ({
  machine,
}) => {
  const dir = await checkout(machine);
  const good = readFileSync(filesIn(dir)[0], "utf8");
  writeFiles(join(dir, "knowledge"), {
    "raw/2026/01/01/conflict.json": `<<<<<<< HEAD\n${good}`,
    "raw/2026/01/01/copy.json": good,
    "raw/2026/01/01/untitled.json": JSON.stringify({ ...JSON.parse(good), title: undefined }),
    "patterns/00/gone.md": "stale",
    "NOTES.md": "mine",
  });
  const { records, skipped } = await machine.json("compile", "--dir", dir);
  expect(records).toBe(1);
  expect(skipped.map(({ path, reason }) => `${path.split("/").at(-1)} ${reason}`)).toEqual([
    expect.stringMatching(/^conflict.json .*not valid JSON/),
    expect.stringMatching(/^copy.json .*belongs at/),
    "untitled.json title: is required",
  ]);
  expect(["patterns/00/gone.md", "NOTES.md"].map((path) => existsSync(join(dir, "knowledge", path)))).toEqual(
    [false, true],
  );
});

test("a record from a newer format stops the compile", async ({ machine }) => {
  const dir = writeFiles(await checkout(machine), { "knowledge/raw/2030/01/01/new.json": '{"format": 2}' });
  expect(await machine.attempt("compile", "--dir", dir)).toMatchObject({
    exit: 1,
    error: expect.stringMatching(/new\.json has format 2.*wikiskill upgrade/),
  });
  expect(existsSync(join(dir, "knowledge", "index.md"))).toBe(false);
});

test("nothing is written through a link", async ({ machine }) => {
  const [dir, outside] = [await checkout(machine), machine.folder("outside")];
  symlinkSync(outside, join(dir, "knowledge", "patterns"), "junction");
  expect((await machine.attempt("compile", "--dir", dir)).error).toContain("is a link");
  expect(readdirSync(outside)).toEqual([]);
});
