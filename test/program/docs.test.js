import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { policy } from "../../src/model/policy.ts";
import { preferences } from "../../src/model/settings.ts";
import { PROJECT } from "../support/programs.js";

const read = (path) => readFileSync(join(PROJECT, path), "utf8");
const pages = readdirSync(join(PROJECT, "docs")).filter((name) => name.endsWith(".md"));
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(["README.md", "README.zh.md", ...pages.map((name) => `docs/${name}`)])(
  "every link in %s leads somewhere",
  (page) => {
    const broken = [...read(page).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(PROJECT, target)) || (anchor && !anchorsOf(read(target)).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  },
);

test("the manual gives every setting with its default, and every key of the policy", () => {
  const page = read("docs/settings.md");
  const defaults = preferences.parse({});
  for (const key of Object.keys(preferences.shape)) {
    const value = Array.isArray(defaults[key]) ? "[]" : (defaults[key] ?? "");
    expect(page).toContain(`| \`${key}\` |${value === "" ? "" : ` \`${value}\``} |`);
  }
  for (const key of Object.keys(policy.shape)) expect(page).toContain(`| \`${key}\` |`);
});

test("every message under troubleshooting is one that the program has", () => {
  const source = readdirSync(join(PROJECT, "src"), { recursive: true })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => read(join("src", name)))
    .join("\n");
  const messages = [...read("docs/troubleshooting.md").matchAll(/^\| (`.+?`) \|/gm)].flatMap(([, cell]) =>
    cell.slice(1, -1).split("`, `"),
  );
  expect(messages.length).toBeGreaterThan(30);
  expect(messages.filter((message) => !source.includes(message))).toEqual([]);
});

test("each promise names the tests that hold it, and those exist", () => {
  const rows = /^\| Promise .*\n.*\n((?:\|.*\n)+)/m.exec(read("docs/security.md"))[1].trim().split("\n");
  const named = rows.map((row) => row.match(/[\w/.-]+\.test\.js/g) ?? ["none"]);
  expect(named.flat().filter((file) => !existsSync(join(PROJECT, "test", file)))).toEqual([]);
});
