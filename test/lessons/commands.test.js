import { expect, test } from "vitest";
import { patternPages } from "../../src/rules/pages/pattern-page.ts";
import { Catalog } from "../../src/store/catalog/catalog.ts";
import { Library } from "../../src/store/catalog/library.ts";
import { patternOf, stored } from "../support/records.js";

const naming = (library, program, fits = () => true) =>
  library.aboutCommand(program, fits).map(({ id }) => id);

test("a pattern has the commands of all its lessons, until a revision replaces them", () => {
  const lessons = [
    stored("lesson", { commands: ["npm ci", ""] }),
    stored("lesson", { commands: ["npm ci", "yarn"] }),
  ];
  expect(patternOf(lessons).commands).toEqual(["npm ci", "yarn"]);
  expect(patternPages(patternOf(lessons))[0][1]).toContain("## Commands\n\n- `npm ci`\n");
  const revision = stored("revise", { text: { commands: ["pnpm i"] }, supersedes: [] });
  expect(patternOf([...lessons, revision]).commands).toEqual(["pnpm i"]);
});

test("lessons are found by a command's program, however it is spelled, by those who may see them", () => {
  const catalog = Catalog.of([
    stored("lesson", { patternId: "pytest", commands: ["CI=1 .venv/bin/python3 -m pytest"] }),
    stored("lesson", { patternId: "own", commands: ["python3"], transfer: "project-only", project: "there" }),
    stored("lesson", { patternId: "no-advice", commands: ["python3"], general: undefined }),
  ]);
  const here = new Library(catalog, { project: "here" });
  expect(naming(here, "C:\\bin\\Python3.exe")).toEqual(["pytest"]);
  expect(naming(new Library(catalog, { project: "there" }), "python3")).toEqual(["own", "pytest"]);
  expect([naming(here, "python"), naming(here, "python3", () => false)]).toEqual([[], []]);
});

test("a revision and a new lesson count at once", () => {
  const catalog = Catalog.of([stored("lesson", { commands: ["npm ci"] })]);
  const library = new Library(catalog, "all");
  expect(naming(library, "npm")).toEqual(["stale-lockfile"]);
  catalog.add(stored("revise", { text: { commands: ["yarn"] }, supersedes: [] }), false);
  catalog.add(stored("lesson", { patternId: "later", commands: ["npm test"] }), false);
  Array.from(catalog.settle());
  expect(naming(library, "npm", (start) => start.startsWith("npm"))).toEqual(["later"]);
  expect(naming(library, "yarn")).toEqual(["stale-lockfile"]);
});
