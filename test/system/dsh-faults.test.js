import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { call } from "../dsh/dsh.js";
import { test } from "../dsh/test.js";
import { lesson } from "../support/lessons.js";
import { PROJECT, writeFiles } from "../support/programs.js";

const SCRIPT = [{ tool: "no_such_tool" }, call("search", { query: "lockfile" })];

function expectTold({ code, stdout, requests }, cause) {
  expect({ code, stdout }).toEqual({ code: 0, stdout: "done\n" });
  expect(requests[0].system).toMatch(new RegExp(`WikiSkill status.*cannot be read.*${cause}`));
  expect(JSON.parse(requests[2].result)).toMatchObject({ ok: false, note: expect.stringMatching(cause) });
}

test("with a corrupt store", async ({ dsh, machine }) => {
  await machine.record(lesson());
  writeFiles(machine.root, { "repo.git/HEAD": "garbage" });
  expectTold(await dsh.task("Hello", SCRIPT), "not a git repository");
  expect(readFileSync(join(machine.root, "logs", "wikiskill.log"), "utf8")).toContain("not a git repository");
});

test("with a root that cannot be written", async ({ dsh, machine }) => {
  const root = join(writeFiles(machine.home, { file: "" }), "file", "wikiskill");
  expectTold(await dsh.task("Hello", SCRIPT, { WIKISKILL_HOME: root }), "Cannot create");
});

test("with no git on PATH", async ({ dsh, machine }) => {
  symlinkSync(join(PROJECT, ".tools/node/node_modules/.bin/node"), join(machine.folder("bin"), "node"));
  expectTold(await dsh.task("Hello", SCRIPT, { PATH: machine.folder("bin") }), "git is not on PATH");
});

test("with a remote that hangs, the record waits for the next start and nothing is left running", async ({
  dsh,
  machine,
  world,
}) => {
  const sockets = new Set();
  const silent = createServer((socket) =>
    sockets.add(
      socket
        .on("close", () => sockets.delete(socket))
        .on("error", () => {})
        .resume(),
    ),
  );
  await new Promise((resolve) => silent.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => silent.close());

  const address = `http://127.0.0.1:${silent.address().port}/experience.git`;
  dsh.configure({ remote: address });
  const { code, requests } = await dsh.task("Hello", [
    () =>
      vi
        .waitFor(() => expect(sockets.size).toBe(1), { timeout: 30_000 })
        .then(() => call("record", lesson())),
  ]);
  expect([code, requests[0].system]).toEqual([0, expect.stringContaining("have not been fetched yet")]);
  expect(JSON.parse(requests[1].result).ok).toBe(true);
  await vi.waitFor(() => expect(sockets.size).toBe(0));
  expect(readdirSync(machine.root, { recursive: true }).filter((path) => path.endsWith(".lock"))).toEqual([]);

  // Another machine has the same start, and then joins another team, which must not get the record.
  const [remote, twin] = [await world.bareRemote(), world.machine("twin")];
  cpSync(machine.root, twin.root, { recursive: true });
  expect(await twin.json("init", "--remote", remote)).toMatchObject({
    pushed: 0,
    notice: expect.stringContaining("1 earlier record"),
  });

  await machine.git("config", "--global", `url.${remote}.insteadOf`, address);
  const pushed = async () =>
    expect(await machine.git("--git-dir", remote, "log", "--format=%s")).toContain("Record stale-lockfile");
  await dsh.task("Hello", [() => vi.waitFor(pushed, { timeout: 30_000, interval: 300 })]);
  await pushed();
});

test("with bad settings", async ({ dsh, machine }) => {
  await machine.record([lesson(), lesson({ patternId: "other" })]);
  const { code, stdout, stderr, requests } = await dsh
    .configure({ topN: -3, maxIndexLines: "many", colour: "red", remote: 7 })
    .task("Hello");
  expect({ code, stdout }).toEqual({ code: 0, stdout: "done\n" });
  expect(stderr.match(/maxIndexLines|colour|remote/g)).toEqual(["maxIndexLines", "colour", "remote"]);
  expect(requests[0].system.match(/\| Cause: /g)).toHaveLength(1);
  expect((await dsh.configure("nonsense").task("Hello")).code).toBe(0);
  expect(JSON.stringify((await dsh.configure({ enabled: false }).task("Hello")).requests)).not.toMatch(
    /wikiskill_/,
  );
});
