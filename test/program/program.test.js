import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("the tour runs the real thing, away from the user's store", async ({ machine }) => {
  const text = await machine.text("tour");
  expect(text).toMatch(
    /3 lessons of 20 needed[\s\S]*powershell-encoding[\s\S]*every condition is met[\s\S]*name: wikiskill-stale-lockfile/,
  );
  expect(readFileSync(/The wiki is in (.*)/.exec(text)[1], "utf8")).toContain("(9 sessions)");
  expect(existsSync(machine.root)).toBe(false);
});

test("every command's help has examples", async ({ machine }) => {
  const commands = [
    ...(await machine.text("--help")).split("\nCommands:")[0].matchAll(/^ {2}([a-z]+) /gm),
  ].map(([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(["record", "sync", "review", "doctor"]));
  for (const command of commands)
    expect(await machine.text(command, "--help"), command).toMatch(/Examples:\n.*wikiskill /);
});

test("wrong usage exits 2 and a failure exits 1, with no stack trace", async ({ machine }) => {
  const exits = {
    2: [[], ["nonsense"], ["search"], ["search", "x", "--limit", "0"], ["share"], ["curate", "retract", "x"]],
    1: [
      ["show", "x"],
      ["share", "--all"],
      ["record", "nowhere.json"],
    ],
  };
  for (const [exit, attempts] of Object.entries(exits)) {
    for (const words of attempts) {
      const { code, stdout, stderr } = await machine.run(...words);
      expect({ words, code, stdout }).toEqual({ words, code: Number(exit), stdout: "" });
      expect(stderr).toMatch(/^(error|Usage): /);
      expect(stderr).not.toMatch(/^\s+at /m);
    }
  }
});

test("a missing git is named", async ({ machine }) => {
  expect((await machine.attempt("status", { env: { PATH: machine.folder("empty") } })).error).toContain(
    "git is not on PATH",
  );
});

test("recorded text cannot steer the terminal", async ({ machine }) => {
  await machine.record(
    lesson({ title: "lockfile \u001b]0;owned\u0007 \u202e", errorDescription: "\u001b[2J" }),
  );
  for (const words of [["search", "lockfile"], ["show", "stale-lockfile"], ["brief"]]) {
    const text = await machine.text(...words);
    expect(text).toContain("u{202e}");
    expect(text).not.toContain("\u001b");
  }
});

test("config reads, checks and sets the machine's settings", async ({ machine }) => {
  await machine.record([lesson(), lesson({ patternId: "other" })]);
  await machine.json("config", "set", "topn", "1");
  expect((await machine.json("brief")).patternIds).toHaveLength(1);
  expect((await machine.attempt("config", "set", "topN", "99")).error).toMatch(/topN: .*20/);
  expect((await machine.attempt("config", "set", "colour", "red")).error).toContain("The settings are");
  expect((await machine.json("config", "set", "trustProtectedBranch", "Yes")).value).toBe(true);
  await machine.json("config", "unset", "topN");
  expect(await machine.text("config", "get", "topN")).toBe("8\n");

  writeFiles(machine.root, { "settings.json": "{ topN: 3 }" });
  expect((await machine.attempt("brief")).error).toContain(
    `${join(machine.root, "settings.json")} is not valid JSON`,
  );
});

test("a setting that was typed in another letter case counts, and can be unset", async ({ machine }) => {
  writeFiles(machine.root, { "settings.json": '{ "Sharing": "local" }' });
  expect(await machine.text("config", "get", "sharing")).toContain("local");
  await machine.text("config", "unset", "sharing");
  expect(await machine.text("config", "get", "sharing")).toContain("shared");
});

test("a project that is off records nothing, under any workspace id", async ({ machine }) => {
  await machine.json("config", "project", "off");
  for (const workspaceId of [undefined, machine.folder("other")]) {
    expect(
      (await machine.attempt("record", "-", { input: JSON.stringify(lesson({ workspaceId })) })).error,
    ).toContain("Recording is off");
  }
  await machine.record(lesson(), { cwd: machine.folder("other") });
  expect((await machine.json("status")).records).toBe(1);
});
