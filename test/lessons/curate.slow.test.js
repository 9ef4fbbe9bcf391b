import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { daysAhead } from "../support/programs.js";
import { test } from "../support/test.js";

const OTHER = lesson({
  patternId: "cache",
  title: "The cache is stale",
  rootCause: "Keys ignore *.lock files.",
  general: "Hash every input.",
});

test("a batch sees its own steps, is all or nothing, and can be tried first", async ({ machine }) => {
  await machine.record([lesson(), OTHER]);
  const batch = (operations, ...flags) =>
    machine.attempt("curate", "batch", "-", "--reason", "tidying", ...flags, {
      input: JSON.stringify(operations),
    });
  const add = { action: "add", ...lesson({ patternId: "twin" }) };
  const steps = [
    add,
    { action: "revise", patternId: "twin", when: "Always" },
    { action: "retract", patternId: "cache" },
  ];

  expect((await batch([...steps, { action: "revise", patternId: "cache", title: "x" }])).error).toMatch(
    /^Operation 4: .*retracted.*Nothing was changed/,
  );
  expect(await batch(steps, "--dry-run")).toMatchObject({
    ids: [],
    duplicates: [{ patternId: "twin", into: "stale-lockfile", score: 1 }],
  });
  expect((await machine.json("status")).records).toBe(2);

  expect((await batch(steps)).ids).toHaveLength(3);
  expect(await machine.inStore("log", "-1", "--format=%s")).toBe("Add 3 records");
  expect((await machine.json("curate", "duplicates")).duplicates).toHaveLength(1);
  await batch([
    { action: "merge", patternId: "twin", into: "stale-lockfile" },
    { action: "restore", patternId: "cache" },
  ]);
  expect([
    (await machine.json("curate", "duplicates")).duplicates,
    await machine.found("stale cache"),
  ]).toEqual([[], ["cache", "stale-lockfile"]]);
});

test("votes count once a session, are shown, flag a harmful lesson, and change no page", async ({
  world,
}) => {
  const { alice, repo } = await world.team({ lessons: lesson() });
  await world.action();
  const pages = repo.git("rev-parse", "main:knowledge/patterns");
  for (const action of ["harmful", "helpful", "harmful", "harmful"]) {
    const { client, call } = await connectMcp(alice);
    for (const _ of [1, 2]) await call("curate", { action, patternId: "stale-lockfile" });
    await client.close();
  }
  expect(await alice.text("search", "lockfile")).toContain("1 helpful, 3 harmful");

  await alice.json("sync", { env: daysAhead(1) });
  await world.action();
  expect((await (await world.joined("bob")).json("status")).flagged).toEqual(["stale-lockfile"]);
  expect(repo.read("knowledge/stats.md")).toMatch(/Often voted harmful[\s\S]*3 harmful, 1 helpful/);
  expect(repo.git("rev-parse", "main:knowledge/patterns")).toBe(pages);
});

test("a client's name reaches no object on the remote by a vote, a session's row, a batch or a draft", async ({
  world,
}) => {
  const { alice, repo } = await world.teamWithSkill();
  const cwd = alice.folder("globex");
  await alice.json("config", "project", "local", { cwd });
  await alice.record(lesson({ patternId: "globex-login", title: "Globex login", transfer: "universal" }), {
    cwd,
  });
  const [inside, outside] = [await connectMcp({ ...alice, cwd }), await connectMcp(alice)];
  const { version } = await inside.call("propose", { action: "read", name: "stale-lockfile" });
  const replies = [
    await inside.call("propose", {
      action: "patch",
      name: "stale-lockfile",
      version,
      path: "references/globex.md",
      new: "Globex",
    }),
    await inside.call("curate", {
      action: "revise",
      patternId: "stale-lockfile",
      when: "At Globex",
      reason: "Globex",
    }),
    await outside.call("hint"),
    await outside.call("curate", { action: "helpful", patternId: "globex-login" }),
    await outside.call("curate", {
      operations: [{ action: "merge", patternId: "globex-login", into: "stale-lockfile", reason: "twins" }],
    }),
  ];
  const read = await outside.call("propose", { action: "read", name: "stale-lockfile" });
  replies.push(
    await outside.call("propose", {
      action: "patch",
      name: "stale-lockfile",
      version: read.version,
      old: "## Why",
      new: "## Cause",
    }),
  );
  expect(replies.map(({ ok }) => ok)).toEqual(Array(6).fill(true));
  await Promise.all([inside.client.close(), outside.client.close()]);

  await alice.json("sync", { env: daysAhead(1) });
  await world.action();
  expect(repo.files("knowledge/usage")).toHaveLength(1);
  expect(repo.git("cat-file", "--batch-all-objects", "--batch")).not.toMatch(/globex/i);
});

describe("the playbook", () => {
  async function opened(machine) {
    await machine.record([lesson(), OTHER]);
    const { path } = await machine.json("playbook");
    return { path, edit: (change) => writeFileSync(path, change(readFileSync(path, "utf8"))) };
  }

  test("holds this project's lessons, and says what it left out", async ({ machine }) => {
    await machine.record(lesson({ patternId: "elsewhere" }), { cwd: machine.folder("other") });
    await machine.json("config", "set", "maxEntries", "1");
    const { path } = await opened(machine);
    expect(path).toBe(join(machine.cwd, ".wikiskill", "playbook.md"));
    expect(readFileSync(path, "utf8")).toMatch(
      /## The cache is stale[\s\S]*Keys ignore \\\*\.lock[\s\S]*Left out.*1 lesson/,
    );
    expect((await machine.json("playbook", "apply")).edits).toEqual([]);
  });

  test("shows edits first, then records them, however the file was saved", async ({ machine }) => {
    const { path, edit } = await opened(machine);
    const added =
      "## 先备份\n\n**cause**： 迁移不可逆\n\n* FIX: Back up first, with API_KEY=aB3dE5gH7jK9\n  and check it.\n\n";
    edit((text) =>
      text
        .replace(/## The cache[^#]*/, added)
        .replace("through the package manager", "with npm")
        .replace("# Playbook", "# Ours"),
    );
    edit((text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`);
    expect((await machine.attempt("playbook")).error).toContain("has 3 edits");
    expect(await machine.text("playbook", "apply")).toMatch(
      /add\n[\s\S]*revise stale-lockfile\n {2}general: Change dependencies with npm.\nretract cache\nNothing was recorded/,
    );

    expect((await machine.json("playbook", "apply", "--yes")).applied).toBe(true);
    expect([await machine.found("备份"), await machine.found("cache")]).toEqual([
      [expect.stringMatching(/^lesson-/)],
      [],
    ]);
    expect(readFileSync(path, "utf8")).toMatch(/^# Ours[\s\S]*REDACTED/);
    expect((await machine.json("playbook", "apply")).edits).toEqual([]);
  });

  test("keeps lines and backslashes, touched or not", async ({ machine }) => {
    const general = "Run:\n\n```sh\ncd app\n  npm ci # clean\n```\nFix: none, tpyo";
    await machine.record(lesson({ patternId: "lines", general, rootCause: "write \\`grep a\\.b\\` so" }));
    const { edit } = await opened(machine);
    edit((text) => text.replace("tpyo", "typo"));
    expect((await machine.json("playbook", "apply")).edits).toEqual([
      { action: "revise", patternId: "lines", text: { general: general.replace("tpyo", "typo") } },
    ]);
  });

  test("reports a clash with a newer record, and overwrites neither side", async ({ machine }) => {
    const { path, edit } = await opened(machine);
    edit((text) =>
      text
        .replace("through the package manager", "my way")
        .replace("npm ci rejects", "CI rejects")
        .replace(/## The cache[^#]*/, ""),
    );
    await machine.json("curate", "revise", "stale-lockfile", "--general", "Their way.", "--reason", "better");
    await machine.record({ patternId: "cache", again: true });
    expect(await machine.attempt("playbook", "apply", "--yes")).toMatchObject({
      exit: 1,
      clashes: [{ reason: expect.stringContaining("Their way.") }, { patternId: "cache" }],
    });
    expect(readFileSync(path, "utf8")).toContain("my way");
    expect((await machine.json("brief")).text).toMatch(
      /Hash every input[\s\S]*Their way|Their way[\s\S]*Hash every input/,
    );
    await machine.json("playbook", "apply", "--yes", "--overwrite");
    expect((await machine.json("brief")).text).toMatch(/CI rejects.*my way\.$/);
  });

  test.for([
    [(text) => text.slice(0, 200), "closing comment"],
    [(text) => text.replace(/- Fix: Hash.*/, ""), "cache has lost its Fix"],
    [(text) => text.replace("<!--", "## New\n\nJust a note\n\n<!--"), "belongs to none of"],
  ])("names what it cannot read", async ([change, cause], { machine }) => {
    (await opened(machine)).edit(change);
    expect((await machine.attempt("playbook", "apply", "--yes")).error).toContain(cause);
    expect((await machine.json("status")).records).toBe(2);
  });
});
