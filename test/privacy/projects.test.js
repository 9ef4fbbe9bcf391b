import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { lesson } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { test } from "../support/test.js";

async function repository(machine, name, remote) {
  const cwd = machine.folder(name);
  await machine.git("-C", cwd, "init", "--quiet");
  await machine.git("-C", cwd, "commit", "--quiet", "--allow-empty", "--message", "Start");
  if (remote) await machine.git("-C", cwd, "remote", "add", "origin", remote);
  return { cwd };
}

async function joined(world) {
  const machine = world.machine("alice");
  await machine.json("init", "--remote", await world.bareRemote());
  return machine;
}

const ownLesson = lesson({ transfer: "project-only" });

describe.concurrent("one repository is one project", () => {
  test("a work tree and a clone of a local project are local", async ({ world }) => {
    const machine = await joined(world);
    const { cwd } = await repository(machine, "client");
    await machine.json("config", "project", "local", { cwd });
    await machine.git("-C", cwd, "worktree", "add", "--quiet", "../branch");
    await machine.git("clone", "--quiet", cwd, join(machine.home, "copy"));
    for (const name of ["branch", "copy"])
      expect((await machine.record(lesson(), { cwd: join(machine.home, name) })).shared).toBe(false);
    expect((await machine.json("sync")).pushed).toBe(0);
  });

  test("it keeps its lessons when it gains a remote, changes it, moves or is forked", async ({ machine }) => {
    const app = await repository(machine, "app");
    await machine.record(ownLesson, app);
    await machine.git("-C", app.cwd, "remote", "add", "origin", "git@git.invalid:acme/app.git");
    await machine.record({ ...ownLesson, patternId: "later-lockfile" }, app);
    await machine.git("-C", app.cwd, "remote", "set-url", "origin", "https://git.invalid/acme/renamed");
    renameSync(app.cwd, `${app.cwd}-moved`);
    expect(await machine.found("lockfile", { cwd: `${app.cwd}-moved` })).toHaveLength(2);

    const fork = await repository(machine, "fork", "https://git.invalid/alice/app");
    expect(await machine.found("lockfile", fork)).toEqual([]);
    await machine.git("-C", fork.cwd, "remote", "add", "upstream", "https://git.invalid/acme/app");
    expect(await machine.found("lockfile", fork)).toEqual(["later-lockfile"]);
  });

  test("two servers on one host are two projects, until a person says otherwise", async ({ machine }) => {
    const first = await repository(machine, "first", "https://git.invalid:3000/acme/app");
    const second = await repository(machine, "second", "https://git.invalid:4000/acme/app");
    await machine.record(ownLesson, first);
    expect(await machine.found("lockfile", second)).toEqual([]);
    await machine.json("config", "project", "--same-as", first.cwd, second);
    expect(await machine.found("lockfile", second)).toEqual(["stale-lockfile"]);
    await machine.json("config", "project", "--not", first.cwd, second);
    expect(await machine.found("lockfile", second)).toEqual([]);
  });
});

describe.concurrent("an MCP server that starts in the home folder", () => {
  test("keeps a record local, and says so", async ({ world }) => {
    const machine = await joined(world);
    const { client, call } = await connectMcp({ cwd: machine.home, env: machine.env });
    expect(await call("record", lesson())).toMatchObject({
      shared: false,
      note: expect.stringContaining("its project is not known"),
    });
    await client.close();
  });

  test.for(["local", "shared"])("follows the client's roots to a %s project", async (mode, { world }) => {
    const machine = await joined(world);
    await machine.json("config", "project", mode);
    const { client, call } = await connectMcp({ cwd: machine.home, env: machine.env, roots: [machine.cwd] });
    expect((await call("record", lesson())).shared).toBe(mode === "shared");
    await client.close();
  });
});

test("another project's sessions are no evidence for a lesson of the same id", async ({ machine }) => {
  const other = { cwd: machine.folder("other") };
  await machine.record([ownLesson, { patternId: "stale-lockfile", again: true, sessionId: "second" }]);
  expect(await machine.record(lesson({ sessionId: "third" }), other)).toMatchObject({
    evidence: 1,
    occurrences: 1,
  });
});
