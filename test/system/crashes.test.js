import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { killWriters } from "../stress/kills.js";
import { lesson, SKILL } from "../support/lessons.js";
import { connectMcp } from "../support/mcp.js";
import { CLI, succeed, writeFiles } from "../support/programs.js";
import { test } from "../support/test.js";

test("writers that are killed lose nothing, and leave no half-written skill", async ({ world }) => {
  const { killed } = await killWriters(world, { kills: 24, seed: 7 });
  expect(killed).toEqual({ record: 6, commit: 6, sync: 6, install: 6 });
});

test("a host that is killed in the middle of a sync leaves nothing running", async ({ machine }) => {
  const silent = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => silent.close());
  await once(silent, "listening");
  const remote = `http://127.0.0.1:${silent.address().port}/experience.git`;
  writeFiles(machine.root, { "settings.json": JSON.stringify({ remote, networkTimeoutSeconds: 3600 }) });

  const [{ pid }, [socket]] = await Promise.all([connectMcp(machine), once(silent, "connection")]);
  const closed = new Promise((resolve) =>
    socket
      .on("error", () => {})
      .on("close", resolve)
      .resume(),
  );
  process.kill(pid, "SIGKILL");
  await closed;
  await machine.json("config", "set", "networkTimeoutSeconds", "1");
  expect((await machine.attempt("sync")).error).toContain("it was silent for 1 s");
});

/** Runs a script with a real, small file system at `dir`. `fill N` leaves N pages of it free. */
async function onSmallDisk(machine, dir, script) {
  const prelude = `mount -t tmpfs -o size=4m none "$DIR"
    w() { "$NODE" "$CLI" --json "$@" 2>/dev/null | tr -d '\\n'; echo; }
    fill() { cat /dev/zero >"$DIR/filler" 2>/dev/null; truncate -s "-$(($1 * 4096))" "$DIR/filler"; }`;
  const env = { ...machine.env, DIR: dir, NODE: process.execPath, CLI, LESSON: JSON.stringify(lesson()) };
  const output = await succeed(
    "unshare",
    ["--map-root-user", "--mount", "sh", "-c", `${prelude}\n${script}`],
    { ...machine, env },
  );
  return output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("on a full disk a record is either refused or kept", async ({ machine }) => {
  const replies = await onSmallDisk(
    machine,
    machine.folder(".dsh"),
    `echo "$LESSON" | w record
    for pages in 0 1 2 4 6 8 9 10 12; do fill $pages; echo "$LESSON" | w record; done
    fill 0; w search lockfile
    rm "$DIR/filler"; w status; w doctor`,
  );
  const [found, status, doctor] = replies.splice(-3);
  expect(replies[1]).toMatchObject({
    ok: false,
    error: expect.stringMatching(/Nothing was stored.*no space.*Free some/),
  });
  expect(replies[2].ok).toBe(true);
  expect([found.results.length, doctor.ok]).toEqual([1, true]);
  expect(status).toMatchObject({ records: replies.filter(({ ok }) => ok).length, pending: 0 });
});

test("on a full disk a skill is withheld whole, and installed once there is room", async ({ world }) => {
  const { repo, pull, alice } = await world.teamWithProposal();
  repo.merge(pull, { login: "alice", id: 1, type: "User" });
  const script = `fill 1; w sync; ls -A "$DIR" | wc -l; rm "$DIR/filler"; w sync`;
  const [full, entries, freed] = await onSmallDisk(alice, alice.folder(join(".dsh", "skills")), script);
  expect(full.withheld).toEqual([{ skill: SKILL, reason: expect.stringContaining("no space") }]);
  expect([entries, freed.installed]).toEqual([1, [SKILL]]);
});
