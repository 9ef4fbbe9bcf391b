import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { USERS } from "../github/server.js";
import { FIXTURES } from "../support/programs.js";
import { test } from "../support/test.js";

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const commandsOf = ({ advice }) => advice.map(({ command }) => command.replace("wikiskill config set ", ""));
const pageOf = async (machine, query) => (await machine.json("show", (await machine.found(query))[0])).page;

function installAll(machine) {
  const copy = (from, to) => cpSync(join(FIXTURES, from), to, { recursive: true });
  copy("ace/v0.3.0", machine.cwd);
  copy("ace/v0.4.0", join(machine.home, ".dsh"));
  for (const plugin of ["tool-meta", "skill-curator"]) copy(`${plugin}/skills`, machine.skillDir);
  return [...filesIn(machine.cwd), ...filesIn(join(machine.home, ".dsh"))];
}

test.for([
  ["ace/v0.3.0", "dsh-ace", 6, 0],
  ["ace/interim", "dsh-ace", 2, 1],
  ["ace/v0.4.0", "dsh-ace", 4, 5],
  ["tool-meta/skills", "dsh-tool-meta", 4, 1],
])("%s is %s, with %i active and %i archived", async ([folder, format, active, archived], { machine }) => {
  const path = join(FIXTURES, folder);
  expect(await machine.json("import", path)).toMatchObject({
    formats: [format],
    imported: active + archived,
    archived,
    skipped: [],
  });
  expect((await machine.json("status")).patterns).toBe(active);
  expect((await machine.json("import", path)).imported).toBe(0);
});

test("dsh-ace's notes and counters are kept as history, and are no evidence", async ({ machine }) => {
  const result = await machine.json("import", join(FIXTURES, "ace", "v0.3.0"));
  expect(commandsOf(result)).toEqual(["reviewEnabled true", "playbookPath .wikiskill/playbook.md"]);
  expect(await pageOf(machine, "API client")).toMatch(
    /seen in 1 session[\s\S]*from ace-005[\s\S]*备注[\s\S]*helpful=3 harmful=1/,
  );
  expect(await pageOf(machine, "功能开关")).toContain("1. 列出本次新增的开关\n2. 确认");
  expect(await pageOf(machine, "手机号")).toMatch(/incomplete[\s\S]*调用 maskPhone[\s\S]*from ace-007/);
});

test("dsh-tool-meta's invalid YAML is read, and its error is recalled", async ({ machine }) => {
  const result = await machine.json("import", join(FIXTURES, "tool-meta"));
  expect(commandsOf(result)).toEqual(["guardEnabled true", "autoRecord true"]);
  const { results } = await machine.json("recall", {
    input: "fetch failed: getaddrinfo ENOTFOUND api.example.invalid",
  });
  expect(results).toMatchObject([
    { rootCause: "域名写错，或者当前网络解析不了它", when: "抓取网页时域名解析不出来", evidence: 1 },
  ]);
  expect(await pageOf(machine, "并发写冲突")).toMatch(/^# \[并发写冲突\] 调用「write」失败\n/);
});

test("with no path it finds them all, and files as Windows saves them add nothing", async ({ machine }) => {
  const files = installAll(machine);
  const before = files.map((path) => readFileSync(path, "utf8"));
  expect(await machine.json("import")).toMatchObject({
    formats: ["dsh-ace", "dsh-tool-meta", "dsh-skill-curator"],
    imported: 6 + 9 + 5 + 3,
    archived: 5 + 1 + 1,
    drafts: ["flaky-test-triage", "release-checklist"],
    leftAlone: ["commit-style"],
    skipped: [],
  });
  expect(files.map((path) => readFileSync(path, "utf8"))).toEqual(before);
  expect((await machine.json("skill", "list")).skills).toMatchObject([
    { name: "fake-timers-in-retry-tests", state: "archived", detail: "absorbed into flaky-test-triage" },
    { name: "flaky-test-triage", state: "drafted" },
    { name: "release-checklist", state: "drafted" },
  ]);

  for (const [index, path] of files.entries())
    writeFileSync(path, `\uFEFF${before[index].replaceAll("\n", "\r\n")}`);
  expect(await machine.json("import")).toMatchObject({ imported: 0, skipped: [] });
});

test("imported skills skip the gate, keep their names, and are adopted by one pull request", async ({
  world,
}) => {
  const { alice, repo } = await world.team();
  installAll(alice);
  await alice.json("import");
  await alice.json("sync");
  await world.action();
  expect(repo.pulls).toEqual([]);

  await alice.json("skill", "adopt");
  await world.action();
  await world.action();
  expect(repo.pulls).toMatchObject([
    { title: "Adopt 2 imported skills", body: expect.stringContaining("The gate was skipped") },
  ]);
  repo.merge(repo.pulls[0], USERS.alice);
  const bob = await world.joined("bob");
  expect(bob.skills()).toEqual(["flaky-test-triage", "release-checklist"]);
  expect(readdirSync(join(bob.skillDir, "release-checklist", "references"))).toEqual(["changelog-style.md"]);

  await world.action();
  expect((await alice.json("sync")).installed).toEqual(bob.skills());
  expect(readdirSync(join(alice.skillDir, "commit-style"))).toEqual(["SKILL.md"]);
  expect((await alice.attempt("skill", "archive", "release-checklist")).error).toContain("is pinned");

  await alice.json("release", "rollback", "flaky-test-triage");
  await alice.json("skill", "restore", "fake-timers-in-retry-tests");
  await world.action();
  for (const pull of repo.pulls.slice(1)) repo.merge(pull, USERS.alice);
  await world.action();
  await bob.json("sync");
  expect([bob.skills(), repo.pulls.length]).toEqual([["fake-timers-in-retry-tests", "release-checklist"], 3]);
});
