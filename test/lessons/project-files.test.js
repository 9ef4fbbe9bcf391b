import { join } from "node:path";
import { expect } from "vitest";
import { withProjectFiles } from "../../src/app/lessons/project-files.ts";
import { readNote } from "../../src/importers/notes/note.ts";
import { lesson } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const MONOREPO = {
  "package.json": "",
  ".github/ci.yml": "",
  "packages/api/package.json": "",
  "packages/api/src/[id].js": "",
  "packages/web/a.js": "",
};

test("in a package, files count from the root, or else from the working folder", ({ machine }) => {
  const folder = writeFiles(machine.cwd, MONOREPO);
  const api = join(folder, "packages", "api");
  const entryFor = (file) => withProjectFiles({ files: [file] }, api, { folder }).files[0];
  const entries = {
    "src/[id].js": "packages/api/src/[id].js",
    "src\\**\\*.js": "packages/api/src/**/*.js",
    "../web/a.js": "packages/web/a.js",
    "./package.json": "packages/api/package.json",
    "package.json": "package.json",
    ".github/ci.yml": ".github/ci.yml",
    "packages/web/**": "packages/web/**",
    "**/*.js": "**/*.js",
    "not/yet.js": "not/yet.js",
    [join(api, "src")]: "packages/api/src",
  };
  expect(Object.keys(entries).map(entryFor)).toEqual(Object.values(entries));
  expect(() => entryFor("../../../x")).toThrow("must lie in the project");
});

test("a writer is told when none of a lesson's files exists", async ({ machine }) => {
  writeFiles(machine.cwd, MONOREPO);
  await machine.git("init", "--quiet");
  const cwd = join(machine.cwd, "packages", "api");
  const noteFor = async (patternId, file) =>
    (await machine.record(lesson({ patternId, files: [file] }), { cwd })).note;
  expect(await noteFor("here", "src/*.js")).not.toContain("stale");
  expect(await noteFor("nowhere", "lib/routes.js")).toContain("None of its files is in this project");
});

test("a note's front matter gives its commands", () => {
  const { notes } = readNote(
    "a.md",
    "---\nCommands:\n  - python3 -m pytest\n  - tox\n---\nSet PYTHONPATH first.",
  );
  expect(notes[0].text.commands).toEqual(["python3 -m pytest", "tox"]);
});
