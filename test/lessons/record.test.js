import { readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { agains, lesson } from "../support/lessons.js";
import { succeed, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("a record is one commit, with trailers and without its text", async ({ machine }) => {
  const flags = [
    "--pattern-id",
    "Stale-Lockfile",
    "--kind",
    "Failure",
    "--title",
    "fixes #12",
    "--root-cause",
    "why",
    "--general",
    "how",
  ];
  const { ids, patternId } = await machine.json("record", ...flags);
  expect(patternId).toBe("stale-lockfile");
  const status = await machine.json("status");
  expect(status).toMatchObject({ records: 1, patterns: 1, pending: 0 });
  const log = await machine.git(
    "--git-dir",
    status.repo,
    "log",
    `--grep=Record: ${ids[0]}`,
    "--format=%an|%B",
    "--name-only",
  );
  expect(log).toMatch(
    /^alice\|Record stale-lockfile\n\nRecord: .*\nPattern: stale-lockfile\n+knowledge\/raw\/\d{4}\/\d\d\/\d\d\/[\w-]+\.json$/,
  );
  expect(await machine.inStore("fsck", "--strict", "--no-dangling")).toBe("");
});

test("a store that is never synced is packed all the same", async ({ machine }) => {
  await machine.record(lesson());
  const blobs = Array.from({ length: 4000 }, (_, index) => `blob\ndata 4\n${1000 + index}\n`).join("");
  const store = ["--git-dir", join(machine.root, "repo.git")];
  await succeed("git", [...store, "-c", "fastimport.unpackLimit=9999", "fast-import", "--quiet"], {
    ...machine,
    input: blobs,
  });
  const loose = async () => Number.parseInt(await machine.inStore("count-objects"), 10);
  expect(await loose()).toBeGreaterThan(4000);

  await machine.record(lesson());
  expect(await loose()).toBe(0);
  expect((await machine.json("status")).records).toBe(2);
});

test("a batch is all or nothing, and the error names the line and the cause", async ({ machine }) => {
  const attempt = (...lines) =>
    machine.attempt("record", "-", {
      input: lines.map((line) => (line.length ? line : JSON.stringify(line))).join("\n"),
    });
  for (const [bad, message] of [
    [lesson({ rootCause: "" }), "line 2: rootCause: is required"],
    [lesson({ title: "x".repeat(8001) }), "title: has 8,001 characters; the limit is 8,000"],
    [lesson({ detail: "a typo" }), '"detail"'],
    [lesson({ patternId: "../up" }), "patternId: must be"],
    [{ patternId: "stale-lock", again: true }, "line 2: There is no pattern stale-lock."],
    ["{torn", "line 2 is not valid JSON"],
  ]) {
    expect(await attempt(lesson(), bad)).toMatchObject({
      exit: 1,
      ok: false,
      error: expect.stringContaining(message),
    });
  }
  expect((await machine.json("status")).records).toBe(0);
  expect(await machine.record([lesson(), ...agains("stale-lockfile", 2)])).toMatchObject({
    occurrences: 3,
    evidence: 3,
  });
  expect(await machine.inStore("rev-list", "--count", "HEAD")).toBe("2");
});

test("a file as Windows saves it gives the same page as a clean one", async ({ world }) => {
  const clean = lesson({ errorDescription: "one\ntwo" });
  const saved = `\ufeff\r\n${JSON.stringify({ ...clean, kind: "FAILURE ", errorDescription: "one\r\ntwo", when: null }, null, 2).replaceAll("\n", "\r\n")}\r\n\r\n`;
  const pages = [];
  for (const [index, content] of [JSON.stringify(clean), saved].entries()) {
    const machine = world.machine("alice");
    machine.env.WIKISKILL_HOME = machine.folder(`store-${index}`);
    await machine.json(
      "record",
      "--file",
      join(writeFiles(machine.cwd, { "lesson.json": content }), "lesson.json"),
    );
    pages.push((await machine.json("show", "STALE-lockfile")).page.replace(/\d{8}-\w{20}/, "id"));
  }
  expect(pages[1]).toBe(pages[0]);
  const utf16 = await world.machine("alice").attempt("record", "-", { input: Buffer.from(saved, "utf16le") });
  expect(utf16.error).toMatch(/not UTF-8/);
});

test("a secret in any field reaches no file and no git object", async ({ machine }) => {
  const fields = [
    "title",
    "rootCause",
    "general",
    "errorDescription",
    "when",
    "projectContext",
    "evidence",
    "details",
    "sessionId",
  ];
  const leak = `export API_KEY=Zq81xKp04mVt in ${machine.home}/app`;
  expect(
    (await machine.record(lesson(Object.fromEntries(fields.map((field) => [field, leak]))))).redacted,
  ).toEqual(["assignment"]);
  await machine.json("curate", "revise", "stale-lockfile", "--when", leak, "--reason", leak);
  await machine.json(
    "propose",
    "draft",
    "--min-cases",
    "1",
    "--min-scenes",
    "1",
    "--min-repeat",
    "1",
    "--override-reason",
    leak,
    "--instructions",
    leak,
  );
  const everything = await machine.everythingStored();
  expect(everything).toContain("export API_KEY=[REDACTED:assignment] in ~/app");
  expect(everything).not.toContain("Zq81xKp04mVt");
});

test("the reply names a similar pattern, and only a similar one", async ({ machine }) => {
  await machine.record(lesson());
  const twin = await machine.record(
    lesson({ patternId: "lock-out-of-date", title: "The lockfile is rejected by npm ci" }),
  );
  expect(twin.similar.map(({ patternId }) => patternId)).toEqual(["stale-lockfile"]);
  expect(twin.note).toContain("again: true");
  const other = await machine.record(
    lesson({
      patternId: "port",
      title: "The port is taken",
      rootCause: "An old server runs.",
      general: "Ask for port 0.",
    }),
  );
  expect(other.similar).toEqual([]);
});

test("parallel writers on a new store all keep their record", async ({ machine }) => {
  await Promise.all(Array.from({ length: 8 }, (_, n) => machine.record(lesson({ patternId: `p${n}` }))));
  expect(
    (await machine.inStore("ls-tree", "-r", "--name-only", "HEAD", "knowledge/raw")).split("\n"),
  ).toHaveLength(8);
  expect(await machine.inStore("rev-list", "--count", "HEAD")).toBe("9");
});

test("a record that cannot be committed is kept, found, and committed by the next process", async ({
  machine,
}) => {
  await machine.json("init");
  const packs = join(machine.root, "repo.git", "objects", "pack");
  rmSync(packs, { recursive: true });
  writeFileSync(packs, "in the way");
  const { code, stderr } = await machine.run("record", "-", { input: JSON.stringify(lesson()) });
  expect([code, stderr]).toEqual([0, expect.stringContaining("safe in the journal")]);
  expect(await machine.found("lockfile")).toEqual(["stale-lockfile"]);
  expect((await machine.json("status")).pending).toBe(1);

  rmSync(packs);
  expect(await machine.json("status")).toMatchObject({ records: 1, pending: 0 });
  expect(readdirSync(join(machine.root, "journal"))).toEqual([]);
});

test("a lock left by a killed git does not block the next record", async ({ machine }) => {
  await machine.json("init");
  const lock = join(machine.root, "repo.git", "refs", "heads", "local.lock");
  writeFileSync(lock, "");
  utimesSync(lock, 0, 0);
  await machine.record(lesson());
  expect(await machine.inStore("log", "-1", "--format=%s")).toBe("Record stale-lockfile");
});

test("a damaged cache changes no answer, and a damaged store is never called empty", async ({ machine }) => {
  await machine.record([lesson(), ...agains("stale-lockfile", 250)]);
  const before = await machine.json("status");
  const cache = join(machine.root, "cache", readdirSync(join(machine.root, "cache"))[0]);
  writeFileSync(cache, readFileSync(cache, "latin1").replace("lockfile", "lockfilo"), "latin1");
  expect(await machine.json("status")).toEqual(before);

  writeFileSync(join(machine.root, "repo.git", "refs", "heads", "local"), "garbage");
  expect(await machine.attempt("search", "lockfile")).toMatchObject({
    exit: 1,
    error: expect.stringContaining("wikiskill doctor"),
  });
});

test("what was committed since the cache was saved is read from git once, and again if that copy is damaged", async ({
  machine,
}) => {
  await machine.record([lesson(), ...agains("stale-lockfile", 30)]);
  await machine.json("status");
  await machine.record(lesson({ patternId: "later", title: "A zeppelin" }));
  expect(await machine.found("zeppelin")).toEqual(["later"]);
  const withoutGit = { env: { PATH: "" } };
  expect(await machine.found("zeppelin", withoutGit)).toEqual(["later"]);

  const cache = join(machine.root, "cache");
  const supplement = join(cache, readdirSync(cache).at(-1));
  writeFileSync(supplement, readFileSync(supplement).fill(0, 100, 104));
  expect((await machine.attempt("search", "zeppelin", withoutGit)).exit).toBe(1);
  expect(await machine.found("zeppelin")).toEqual(["later"]);
});

test("two clones are one project, whose project-only lessons no other sees", async ({ machine }) => {
  const [one, two, other] = ["one", "two", "other"].map((name) => machine.folder(name));
  for (const [cwd, url] of [
    [one, "git@git.example:acme/app.git"],
    [two, "https://git.example/acme/app"],
  ]) {
    await machine.git("init", "--quiet", cwd);
    await machine.git("-C", cwd, "remote", "add", "origin", url);
  }
  await machine.record(lesson({ transfer: "project-only" }), { cwd: one });
  expect(await machine.found("lockfile", { cwd: two })).toEqual(["stale-lockfile"]);
  expect(await machine.found("lockfile", { cwd: other })).toEqual([]);
  expect((await machine.json("brief", { cwd: other })).text).toBe("");
  expect((await machine.attempt("show", "stale-lockfile", { cwd: other })).exit).toBe(1);
});

test("the four corrections", async ({ machine }) => {
  const curate = (...words) => machine.attempt("curate", ...words, "--reason", "a reason");
  await machine.record([lesson({ sessionId: "a" }), lesson({ patternId: "twin", sessionId: "b" })]);
  await curate("revise", "stale-lockfile", "--general", "Run npm install.");
  await curate("merge", "twin", "--into", "stale-lockfile");
  expect((await machine.json("search", "lockfile")).results).toMatchObject([
    { patternId: "stale-lockfile", general: "Run npm install.", evidence: 2 },
  ]);
  expect((await machine.json("brief")).text).not.toContain("package manager");

  await curate("retract", "stale-lockfile");
  expect(await machine.found("lockfile")).toEqual([]);
  expect((await machine.attempt("show", "twin")).error).toContain("was retracted");
  await curate("restore", "stale-lockfile");
  await curate("restore", "twin");
  expect((await machine.found("lockfile")).sort()).toEqual(["stale-lockfile", "twin"]);
  expect((await curate("restore", "twin")).error).toContain("neither retracted nor merged");
  expect((await curate("merge", "twin", "--into", "twin")).error).toContain("one pattern already");
});
