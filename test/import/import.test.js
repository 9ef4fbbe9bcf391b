import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { FIXTURES, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

const LESSONS = join(FIXTURES, "lessons");
const rawPaths = (machine) => machine.inStore("ls-tree", "-r", "--name-only", "HEAD", "knowledge/raw");

test("Markdown lessons keep their whole text and their date", async ({ machine }) => {
  expect(await machine.json("import", LESSONS, "--dry-run")).toMatchObject({ imported: 4, dryRun: true });
  expect(await rawPaths(machine)).toBe("");
  expect(await machine.json("import", LESSONS)).toMatchObject({ imported: 4, incomplete: 1, skipped: [] });
  expect((await rawPaths(machine)).match(/\d{4}\/\d\d\/\d\d/g)).toEqual([
    "1970/01/01",
    "2026/03/17",
    "2026/06/05",
    "2026/07/01",
  ]);

  const first = async (query) => (await machine.json("search", query)).results[0];
  expect(await first("zeppelin")).toMatchObject({
    patternId: "docker-layer-cache",
    rootCause: expect.stringMatching(/^`COPY \. \.` came before/),
    general: expect.stringMatching(/order:\n1\. the manifest/),
    when: "Writing a Dockerfile for a project with a lockfile",
  });
  expect(await first("sleep")).toMatchObject({
    title: "Tests that sleep fail on a busy machine",
    rootCause: "A fixed sleep assumes how fast the machine is.",
  });
  expect(await first("时区")).toMatchObject({ general: "存储和比较一律用 UTC。" });
  expect(await first("changelog")).toMatchObject({ complete: false, evidence: 0 });
  expect((await machine.json("show", "docker-layer-cache")).page).toContain(
    readFileSync(join(LESSONS, "build", "docker-layer-cache.md"), "utf8").trim(),
  );
});

test("importing again, or elsewhere from files that Windows saved, adds nothing new", async ({
  world,
  machine,
}) => {
  await machine.json("import", LESSONS);
  expect(await machine.json("import", LESSONS)).toMatchObject({ imported: 0, alreadyPresent: 4 });

  const bob = world.machine("bob");
  const names = readdirSync(LESSONS, { recursive: true }).filter((name) => name.endsWith(".md"));
  const saved = names.map((name) => [
    name.replace(/md$/, "MD"),
    `\ufeff\n${readFileSync(join(LESSONS, name), "utf8")}\n`.replaceAll("\n", "\r\n"),
  ]);
  await bob.json("import", writeFiles(bob.folder("saved"), Object.fromEntries(saved)), {
    env: { TZ: "Asia/Shanghai" },
  });
  expect(await rawPaths(bob)).toBe(await rawPaths(machine));
});

test("odd front matter gives a warning, a file that cannot be imported is named, and the rest goes on", async ({
  machine,
}) => {
  const canary = join(machine.home, "executed");
  const dir = writeFiles(machine.folder("mixed"), {
    "a-ambiguous.md": "---\ndate: 03/04/2026\n---\n# A",
    "b-broken.md": "---\ntitle: a: b: c\n---\n# B",
    "c-code.md": `---js\n{ title: require("fs").writeFileSync(${JSON.stringify(canary)}, "") }\n---\n# C`,
    "d-empty.md": "\n",
    "e-long.md": "x".repeat(100_001),
    "fine.md": "# Fine",
  });
  const { imported, skipped, warnings } = await machine.json("import", dir);
  expect(imported).toBe(4);
  expect(skipped.map(({ reason }) => reason)).toEqual(
    [/empty/, /100,001 characters/].map((text) => expect.stringMatching(text)),
  );
  expect(warnings).toEqual(
    [/day or month/, /not valid YAML/, /read as text/].map((text) => expect.stringMatching(text)),
  );
  expect(existsSync(canary)).toBe(false);
  expect((await machine.attempt("import", machine.folder("nothing"))).error).toContain(
    "neither Markdown files nor",
  );
});

test("a dsh-wikiskill-experience wiki keeps its sessions, scopes and times", async ({ machine }) => {
  const { imported, skipped } = await machine.json("import", join(FIXTURES, "wikiskill-experience", "wiki"));
  expect([imported, skipped]).toEqual([
    5,
    [{ path: "raw/2026-11-05.jsonl:4", reason: expect.stringContaining("not valid JSON") }],
  ]);
  expect(await machine.json("status")).toMatchObject({ records: 5, patterns: 4 });
  expect((await machine.json("show", "edit_before.read")).page).toMatch(
    /seen in 2 sessions[\s\S]*2026-11-02[\s\S]*2026-11-05.*had been shown/,
  );
  expect(await machine.found("fixtures invoices")).toEqual([]);
  expect((await machine.json("brief")).text).toContain("{{ runs }}");
});
